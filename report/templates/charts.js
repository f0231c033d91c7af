// Draws each plot with Chart.js, from the JSON beside its canvas.

const digits = (value) => Number(value.toPrecision(4)).toString();

// A series is a line, and two more datasets for the edges of its band.
function datasetsOf({ name, points, band, marked, dashed, colour }) {
  const along = (heights) => points.map(([x], index) => ({ x, y: heights[index] }));
  const line = {
    label: name,
    data: along(points.map((point) => point[1])),
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: 2,
    borderDash: dashed ? [6, 4] : [],
    pointRadius: marked || points.length === 1 ? 3 : 0,
    band,
  };
  const edge = (side) => ({
    label: name,
    data: along(band.map((edges) => edges[side])),
    isEdge: true,
    borderWidth: 0,
    pointRadius: 0,
    pointHoverRadius: 0,
    backgroundColor: `${colour}22`,
    fill: side === 1 && "-1",
    order: 1,
  });
  return band.length > 0 ? [line, edge(0), edge(1)] : [line];
}

// The nearest point of a line, passing over the edges of bands.
Chart.Interaction.modes.nearestLine = (chart, event) => {
  const lines = chart.getSortedVisibleDatasetMetas().filter((meta) => !chart.data.datasets[meta.index].isEdge);
  const points = lines.flatMap((meta) => meta.data.map((element, index) => ({ element, datasetIndex: meta.index, index })));
  const distance = ({ element }) => Math.hypot(element.x - event.x, element.y - event.y);
  return points.filter(({ element }) => !element.skip).sort((a, b) => distance(a) - distance(b)).slice(0, 1);
};

function showSeries(chart, isShown) {
  chart.data.datasets.forEach((dataset, index) => chart.setDatasetVisibility(index, isShown(dataset.label, index)));
  chart.update();
}

function optionsOf(content, hasLegend) {
  const axis = ({ name, log }) => ({
    type: log ? "logarithmic" : "linear",
    title: { display: name !== "", text: name },
    ticks: { maxTicksLimit: 7, maxRotation: 0, callback: digits },
  });
  const describe = ({ dataset, dataIndex, parsed }) => {
    const edges = dataset.band[dataIndex]?.map(digits);
    return `${dataset.label}: ${digits(parsed.y)}${edges ? ` (${edges.join(" to ")})` : ""}`;
  };
  const toggle = (_, { text, hidden }, { chart }) =>
    showSeries(chart, (label, index) => (label === text ? hidden : chart.isDatasetVisible(index)));
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "nearestLine" },
    scales: { x: axis(content.x), y: axis(content.y) },
    plugins: {
      tooltip: { callbacks: { title: ([item]) => `${content.x.name}: ${digits(item.parsed.x)}`, label: describe } },
      legend: {
        display: hasLegend,
        position: "bottom",
        labels: { boxWidth: 14, boxHeight: 2, filter: (item, data) => !data.datasets[item.datasetIndex].isEdge },
        onClick: toggle,
      },
    },
  };
}

function setUpPlot(figure) {
  const content = JSON.parse(figure.querySelector("script").textContent);
  const hasLegend = !figure.closest("section").querySelector(".keys");
  const data = { datasets: content.series.flatMap(datasetsOf) };
  new Chart(figure.querySelector("canvas"), { type: "line", data, options: optionsOf(content, hasLegend) });
  const enlarge = figure.querySelector(".enlarge");
  enlarge.onclick = () => {
    press(enlarge, figure.classList.toggle("enlarged"));
    figure.scrollIntoView({ block: "nearest" });
  };
}

// One legend serves all the charts of a section. While any names are chosen, the other variants are left out.
function setUpKeys(legend) {
  const keys = all(legend, "button");
  const charts = all(legend.closest("section"), "canvas").map((canvas) => Chart.getChart(canvas));
  for (const key of keys) {
    key.onclick = () => {
      press(key, !isPressed(key));
      const dropped = keys.some(isPressed) ? keys.filter((it) => !isPressed(it)).map((it) => it.textContent) : [];
      charts.forEach((chart) => showSeries(chart, (label) => !dropped.includes(label)));
    };
  }
}

all(document, ".plot").forEach(setUpPlot);
all(document, ".keys").forEach(setUpKeys);
