// Draw a Plotly figure of lines, dots and labels on a 2D canvas. In SVG, thousands of dots take seconds.
//
// The view is a centre and a magnification of the whole. It holds no size, so it means the same in any window.
const MARGIN = 22, REACH = 6, MOST_ZOOM = 200, FONT = '12px "Source Sans", sans-serif';
const CORNERS = {
  diamond: [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  square: [[-1, -1], [1, -1], [1, 1], [-1, 1]],
  "triangle-up": [[0, -1], [1.15, 0.6], [-1.15, 0.6]],
  x: [[-1, -1], [0, -0.3], [1, -1], [0.3, 0], [1, 1], [0, 0.3], [-1, 1], [-0.3, 0]],
};
const GLYPHS = { circle: "●", diamond: "◆", square: "■", "triangle-up": "▲", x: "✕" };

const plain = (html) => new DOMParser().parseFromString(html.replaceAll("<br>", "\n"), "text/html").body.textContent;
const each = (value, place) => (Array.isArray(value) ? value[place] : value);
const add = (parent, tag, fields) => parent.appendChild(Object.assign(document.createElement(tag), fields));

function dotsOf(traces) {
  const dots = traces.flatMap((trace) =>
    trace.x.map((x, place) => ({
      trace, x, y: trace.y[place], name: trace.customdata[place], words: trace.hovertext[place],
      radius: each(trace.marker.size, place) / 2, opacity: each(trace.marker.opacity, place),
    })));
  return dots.sort((a, b) => a.opacity - b.opacity); // what is lit lies on top
}

function paint(pen, { lines, dots, labels }, at, zoom) {
  for (const { x, y, line } of lines) {
    pen.strokeStyle = line.color;
    pen.lineWidth = 1 / devicePixelRatio; // wider lines are many times slower without a graphics card
    pen.beginPath();
    x.forEach((_, n) => x[n] === null || pen[n && x[n - 1] !== null ? "lineTo" : "moveTo"](...at(x[n], y[n])));
    pen.stroke();
  }
  pen.strokeStyle = "white";
  for (const { trace, radius, opacity, ...dot } of dots) {
    if (trace.hidden) continue;
    const [x, y] = at(dot.x, dot.y), corners = CORNERS[trace.marker.symbol];
    pen.globalAlpha = opacity;
    pen.fillStyle = trace.marker.color;
    pen.beginPath();
    if (corners) corners.forEach(([right, down]) => pen.lineTo(x + radius * right, y + radius * down));
    else pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    if (radius > 4 || zoom > 3) pen.stroke();
  }
  Object.assign(pen, { globalAlpha: 1, textAlign: "center", textBaseline: "middle", strokeStyle: "#1F2933" });
  for (const label of [...labels].reverse()) { // the chosen dot's is the first, and lies on top
    const [x, y] = at(label.x, label.y), [left, top] = [x + (label.ax ?? 0), y + (label.ay ?? -label.yshift)];
    pen.stroke(new Path2D(label.ax ? `M${x} ${y}L${left} ${top}` : ""));
    pen.font = (label.ax ? "bold " : "") + FONT;
    label.rows.forEach((row, place) => {
      const width = pen.measureText(row).width + 6;
      pen.fillStyle = label.bgcolor;
      pen.fillRect(left - width / 2, top + 15 * place - 7.5, width, 15);
      pen.fillStyle = "#1F2933";
      pen.fillText(row, left, top + 15 * place);
    });
  }
}

function legend(parent, traces, draw) {
  const buttons = traces.map((trace) => {
    const button = add(parent, "button", {
      onclick: () => hide((other) => (other === trace) !== Boolean(other.hidden)),
      ondblclick: () => hide(traces.some((other) => other !== trace && !other.hidden) ? (o) => o !== trace : () => false),
    });
    add(button, "span", { textContent: GLYPHS[trace.marker.symbol], style: `color: ${trace.marker.color}` });
    button.append(plain(trace.name));
    return button;
  });
  function hide(which) {
    traces.forEach((trace, place) => (buttons[place].ariaPressed = !(trace.hidden = which(trace))));
    draw();
  }
}

function mount(root, figure, held) {
  const traces = figure.data.filter((trace) => trace.mode === "markers"), dots = dotsOf(traces);
  const lines = figure.data.filter((trace) => trace.mode === "lines");
  const labels = (figure.layout.annotations ?? []).map((label) => ({ ...label, rows: plain(label.text).split("\n") }));
  const [[left, right], [bottom, top]] = ["x", "y"].map((axis) =>
    [Math.min, Math.max].map((end) => dots.reduce((found, dot) => end(found, dot[axis]), dots[0][axis])));
  const whole = [(left + right) / 2, (bottom + top) / 2, 1];
  const area = add(root, "div", { className: "area", role: "img", ariaLabel: "Chart, described above" });
  const canvas = add(area, "canvas"), tip = add(area, "div", { className: "tip", role: "tooltip", hidden: true });
  let width, height, frame, timer, press;

  const view = () => held.view ?? whole;
  const scale = () => view()[2] * Math.min(...[[width, right - left], [height, top - bottom]]
    .map(([room, span]) => Math.max(room - 2 * MARGIN, 1) / (span || 1)));
  function placing() {
    const [middleX, middleY] = view(), pixels = scale();
    return (x, y) => [width / 2 + (x - middleX) * pixels, height / 2 - (y - middleY) * pixels];
  }
  function draw() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => {
      [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
      const pen = canvas.getContext("2d");
      pen.scale(devicePixelRatio, devicePixelRatio);
      paint(pen, { lines, dots, labels }, placing(), view()[2]);
      root.ariaBusy = false;
    });
    root.ariaBusy = true;
  }
  function tell() {
    clearTimeout(timer);
    if (root.isConnected) held.send("view", held.view?.join("_") ?? "whole");
  }
  function show(next) {
    held.view = next?.map((number) => Number(number.toFixed(5)));
    tip.hidden = true;
    draw();
    clearTimeout(timer);
    timer = setTimeout(tell, 200);
  }
  /** Magnify about a point, in pixels from the middle. */
  function magnify(factor, across = 0, down = 0) {
    const [x, y, zoom] = view(), next = Math.min(Math.max(zoom * factor, 0.5), MOST_ZOOM);
    const moved = (1 - zoom / next) / scale();
    show([x + across * moved, y - down * moved, next]);
  }
  /** Of the dots within reach of the pointer, the one whose centre is nearest. */
  function nearest({ offsetX, offsetY }) {
    const at = placing();
    let found, least = Infinity;
    for (const dot of dots) {
      const [x, y] = at(dot.x, dot.y), away = Math.hypot(x - offsetX, y - offsetY);
      if (!dot.trace.hidden && away <= dot.radius + REACH && away <= least) [found, least] = [dot, away];
    }
    return found;
  }
  function hover(event) {
    const dot = nearest(event), [x, y] = [event.offsetX, event.offsetY];
    area.style.cursor = dot ? "pointer" : "";
    if ((tip.hidden = !dot)) return;
    tip.textContent = plain(`${dot.words}<br>${dot.trace.name}`);
    const shift = (far) => (far ? "calc(-100% - 12px)" : "12px");
    tip.style = `left: ${x}px; top: ${y}px; translate: ${shift(x > width / 2)} ${shift(y > height / 2)}`;
  }

  area.onpointerdown = (event) => {
    if (event.button) return;
    press = { x: event.offsetX, y: event.offsetY, from: view() };
    area.setPointerCapture(event.pointerId);
  };
  area.onpointermove = (event) => {
    if (!press) return hover(event);
    const [across, down, [x, y, zoom]] = [event.offsetX - press.x, event.offsetY - press.y, press.from];
    if ((press.dragged ||= Math.hypot(across, down) > 4)) show([x - across / scale(), y + down / scale(), zoom]);
  };
  area.onpointerup = (event) => {
    const dot = press && !press.dragged && nearest(event);
    press = null;
    if (!dot) return;
    tell();
    held.send("click", dot.name);
  };
  area.onpointercancel = () => (press = null);
  area.onpointerleave = () => (tip.hidden = true);
  area.ondblclick = (event) => nearest(event) || show();
  area.onwheel = (event) => {
    event.preventDefault();
    const turned = event.deltaY * (event.deltaMode ? 40 : 1);
    magnify(Math.exp(-turned / 500), event.offsetX - width / 2, event.offsetY - height / 2);
  };
  const tools = add(root, "div", { className: "tools" });
  add(tools, "button", { textContent: "+", ariaLabel: "Zoom in", onclick: () => magnify(1.6) });
  add(tools, "button", { textContent: "−", ariaLabel: "Zoom out", onclick: () => magnify(1 / 1.6) });
  add(tools, "button", { textContent: "Show all", onclick: () => show() });
  legend(add(root, "div", { className: "key" }), traces, draw);
  new ResizeObserver(() => {
    [width, height] = [area.clientWidth, area.clientHeight];
    if (width) draw();
  }).observe(area);
  if (!document.fonts.check(FONT)) document.fonts.load(FONT).then(() => width && draw());
}

function linked() {
  const view = (new URLSearchParams(location.search).get("zoom") ?? "").split("_").map(Number);
  if (view.length === 3 && view.every(Number.isFinite) && view[2] > 0) return view;
}

// Streamlit calls this after every run of the page. What is held outlives a change of the figure.
export default function ({ data, parentElement, setTriggerValue }) {
  const held = (parentElement.held ??= { view: linked() });
  held.send = setTriggerValue;
  if (held.figure === data.figure) return;
  held.figure = data.figure;
  held.root?.remove();
  held.root = add(parentElement, "div", { className: "canvas", ariaBusy: true });
  mount(held.root, JSON.parse(data.figure), held);
}
