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
