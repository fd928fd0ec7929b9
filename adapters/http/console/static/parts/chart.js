// Line charts, drawn by uPlot.
import { html, uPlot, useEffect, useRef, useState } from "../lib/vendor.js";
import { count, dateAndTime } from "./format.js";

const HEIGHT = 150;
const DAY_SECONDS = 86400;
const WHOLE_STEPS = [1, 10, 100, 1000, 10_000].flatMap((unit) => [unit, 2 * unit, 5 * unit]);

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** Labels ticks with their time, and with their date at the first and whenever it changes. */
function timeLabels(_chart, ticks, _axis, _space, step) {
  const day = (tick) => new Date(1000 * tick).toLocaleDateString([], { month: "short", day: "numeric" });
  const second = step < 60 ? "2-digit" : undefined;
  const time = (tick) => new Date(1000 * tick).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", second, hourCycle: "h23" });
  if (step >= DAY_SECONDS) return ticks.map(day);
  return ticks.map((tick, index) => (index && day(tick) === day(ticks[index - 1]) ? time(tick) : `${time(tick)}\n${day(tick)}`));
}

function drawMarks(chart, marks) {
  const { ctx, bbox } = chart;
  ctx.save();
  ctx.globalAlpha = 0.35;
  for (const { x, tone } of marks.filter(({ x }) => chart.scales.x.min <= x && x <= chart.scales.x.max)) {
    ctx.fillStyle = colour(tone);
    ctx.fillRect(Math.round(chart.valToPos(x, "x", true)), bbox.top, uPlot.pxRatio, bbox.height);
  }
  ctx.restore();
}

function options(props, onPoint) {
  const { isTime, lines, format } = props.current;
  const style = { stroke: () => colour("faint"), grid: { stroke: () => colour("rule"), width: 1 }, ticks: { show: false } };
  const xLabels = isTime ? { values: timeLabels, space: 70, size: 42 } : { incrs: WHOLE_STEPS, size: 26 };
  const series = ({ tone }) => ({ stroke: () => colour(tone), width: 2, spanGaps: true, points: { show: true, size: 5, fill: () => colour(tone) } });
  return {
    width: 0,
    height: HEIGHT,
    padding: [8, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: isTime, range: () => props.current.span },
      y: { range: (_chart, _least, most) => [0, Math.max(props.current.top, most ?? 0)] },
    },
    axes: [
      { ...style, ...xLabels, grid: { show: false } },
      { ...style, size: 44, space: 24, values: (_chart, ticks) => ticks.map(format) },
    ],
    series: [{}, ...lines.map(series)],
    hooks: { drawAxes: [(chart) => drawMarks(chart, props.current.marks ?? [])], setCursor: [({ cursor }) => onPoint(cursor.idx)] },
  };
}

/**
 * `xs` are epoch seconds with `isTime`, and else numbers of dialogues. `span` is the axis's range.
 * Each of `lines` has a `name`, a `tone` and `values`. `marks` are vertical lines, each with `x` and `tone`.
 */
export function LineChart(given) {
  const { label, xs, lines, format, isTime } = given;
  const [container, chart, props] = [useRef(), useRef(), useRef()];
  const [point, setPoint] = useState(null);
  props.current = given;
  useEffect(() => {
    chart.current = new uPlot(options(props, setPoint), null, container.current);
    const resizing = new ResizeObserver(([{ contentRect }]) => chart.current.setSize({ width: contentRect.width, height: HEIGHT }));
    resizing.observe(container.current);
    return () => {
      resizing.disconnect();
      chart.current.destroy();
    };
  }, []);
  const data = [xs, ...lines.map(({ values }) => values)];
  useEffect(() => chart.current.setData(data), [JSON.stringify([data, given.span, given.marks])]);

  const known = lines[0].values.filter((value) => value != null);
  const course = known.length ? `from ${format(known[0])} to ${format(known.at(-1))}` : "no figures";
  const isPointed = point != null && point < xs.length;
  const value = ({ values }) => (isPointed && values[point] != null ? ` ${format(values[point])}` : "");
  return html`
    <div class="chart" role="img" aria-label="${label}: ${course}" ref=${container}></div>
    <div class="legend">
      <span class="row">${lines.map((line) => html`<span class=${line.tone}>● ${line.name}${value(line)}</span>`)}</span>
      <span class="faint">${isPointed && (isTime ? dateAndTime(1000 * xs[point]) : `after ${count(xs[point])} dialogues`)}</span>
    </div>
  `;
}
