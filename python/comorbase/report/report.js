// Each chart is drawn as it nears the screen, and all of them before printing.
const waiting = new Set(document.querySelectorAll(".chart"));

function draw(chart) {
  if (!waiting.delete(chart)) return;
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  Plotly.newPlot(chart, data, layout, CONFIG);
}

function drawAll() {
  document.querySelectorAll("details").forEach((part) => (part.open = true));
  waiting.forEach(draw);
}

const watcher = new IntersectionObserver(
  (seen) => seen.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
  { rootMargin: "800px" },
);
waiting.forEach((chart) => watcher.observe(chart));
addEventListener("beforeprint", drawAll);

// A figure holds only protected values, so it may be saved. A PNG is three times the size, for print.
async function save(figure, format) {
  const { data, layout } = JSON.parse(figure.querySelector(".chart").nextElementSibling.textContent);
  const size = { width: 900, height: layout.height, scale: format === "png" ? 3 : 1 };
  const href = await Plotly.toImage({ data, layout }, { format, ...size });
  Object.assign(document.createElement("a"), { href, download: `${figure.dataset.file}.${format}` }).click();
}

document.querySelectorAll(".save button").forEach((button) =>
  button.addEventListener("click", () => save(button.closest("figure"), button.textContent.toLowerCase())),
);
