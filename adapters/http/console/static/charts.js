// The console's SVG charts.
import { svg } from "./dom.js";

const scale = ([low, high], [from, to]) => (value) =>
  high === low ? (from + to) / 2 : from + ((value - low) / (high - low)) * (to - from);

const text = (x, y, anchor, content, kind) => svg("text", { x, y, "text-anchor": anchor, class: kind }, content);
const tip = (content) => svg("title", {}, content);

/** Returns a formatter for times, as precise as the span needs. */
export function timeFormatter([from, to]) {
  const style = to - from > 2 * 86400e3 ? { dateStyle: "medium" } : { timeStyle: to - from > 600e3 ? "short" : "medium" };
  return (time) => new Date(time).toLocaleString([], style);
}

/** `lines` are lists of [x, y] with y from 0 to `top`. `marks` are { x, kind, title }. */
export function lineChart({ label, lines, span, top, formatX, formatY, marks = [], height = 170 }) {
  const x = scale(span, [40, 372]);
  const y = scale([0, top], [height - 22, 8]);
  const levels = [0, top / 2, top].map((level) => [
    svg("line", { class: "axis", x1: 40, x2: 372, y1: y(level), y2: y(level) }),
    text(34, y(level) + 4, "end", formatY(level)),
  ]);
  const marked = marks.map((mark) =>
    svg("line", { class: `mark ${mark.kind}`, x1: x(mark.x), x2: x(mark.x), y1: y(0), y2: y(top) }, tip(mark.title)),
  );
  const drawn = lines.map((line, index) => {
    const points = line.filter(([, value]) => value != null);
    return svg(
      "g",
      { class: ["first", "second", "third"][index] },
      svg("polyline", { class: "line", points: points.map(([at, value]) => `${x(at)},${y(value)}`).join(" ") }),
      points.map(([at, value]) => svg("circle", { cx: x(at), cy: y(value), r: 2.5 }, tip(`${formatX(at)}: ${formatY(value)}`))),
    );
  });
  const ends = [text(40, height - 5, "start", formatX(span[0])), text(372, height - 5, "end", formatX(span[1]))];
  return svg("svg", { viewBox: `0 0 380 ${height}`, role: "img", "aria-label": label }, levels, marked, drawn, ends);
}

/** Draws a bar for each fact's validity. A bar with no start or no end runs to the edge. */
export function timeline(facts) {
  const now = Date.now();
  const times = [now, ...facts.flatMap((fact) => [fact.valid_from, fact.valid_to]).filter(Boolean).map(Date.parse)];
  const margin = Math.max(86400e3, (Math.max(...times) - Math.min(...times)) / 8);
  const span = [Math.min(...times) - margin, Math.max(...times) + margin];
  const x = scale(span, [190, 1190]);
  const bottom = 24 * facts.length + 4;
  const bars = facts.map((fact, index) => {
    const [from, to] = [fact.valid_from, fact.valid_to].map((time, end) => (time ? Date.parse(time) : span[end]));
    const isLate = x(from) > 1000;
    return svg(
      "g",
      { transform: `translate(0 ${24 * index})` },
      tip(`${fact.relation}: ${fact.object}, from ${fact.valid_from ?? "always"} to ${fact.valid_to ?? "no end"}`),
      fact.relation !== facts[index - 1]?.relation && text(180, 15, "end", fact.relation.slice(0, 28)),
      svg("rect", { x: x(from), width: Math.max(2, x(to) - x(from)), height: 21, rx: 4, class: to <= now ? "ended" : null }),
      text(isLate ? x(to) - 6 : x(from) + 6, 15, isLate ? "end" : "start", fact.object.slice(0, 100), "fact"),
    );
  });
  const dates = [0.1, 0.3, 0.5, 0.7, 0.9].map(scale([0, 1], span)).map((time) => text(x(time), bottom + 14, "middle", timeFormatter(span)(time)));
  const today = svg("line", { class: "mark canary", x1: x(now), x2: x(now), y1: 0, y2: bottom }, tip("Now"));
  return svg("svg", { viewBox: `0 0 1200 ${bottom + 20}`, role: "img", "aria-label": "Facts over time" }, bars, today, dates);
}
