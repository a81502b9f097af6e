// Tell the page the ranges of its chart after each zoom or pan. A click replaces the chart, so keep looking for it.
export default function ({ setStateValue }) {
  const heard = new Map();
  const listen = () => {
    const chart = document.querySelector(".js-plotly-plot");
    if (!chart?.on || heard.has(chart)) return;
    const moved = (change) => {
      if (!Object.keys(change).some((key) => /axis\.(auto)?range/.test(key))) return;
      const { xaxis, yaxis } = chart.layout;
      const ends = [...xaxis.range, ...yaxis.range].map((end) => Number(end.toPrecision(5)));
      setStateValue("ranges", change["xaxis.autorange"] ? "all" : ends.join("_"));
    };
    heard.clear();
    heard.set(chart, moved);
    chart.on("plotly_relayout", moved);
  };
  const timer = setInterval(listen, 100);
  return () => {
    clearInterval(timer);
    heard.forEach((moved, chart) => chart.removeListener?.("plotly_relayout", moved));
  };
}
