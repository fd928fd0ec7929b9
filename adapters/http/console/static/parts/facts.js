// A few facts as a small graph. The nodes are HTML, so that long names wrap and stay readable.
import { html, useLayoutEffect, useRef, useState } from "../lib/vendor.js";
import { Name } from "./elements.js";

const MAX_COLUMNS = 3;

/** Returns the nodes by column, and the edges as pairs of node keys. Subjects are left of objects. */
function layOut(facts) {
  const nodes = new Map();
  function add(node, key = `entity ${node.entity}`) {
    if (!nodes.has(key)) nodes.set(key, { ...node, key, relations: new Set(), column: 0 });
    return nodes.get(key);
  }
  const edges = facts.map(({ subject, relation, object }, index) => {
    const [from, to] = [add(subject), object.entity == null ? add(object, `value ${index}`) : add(object)];
    to.relations.add(relation);
    return [from, to];
  });
  for (let round = 1; round < MAX_COLUMNS; round++) {
    for (const [from, to] of edges) to.column = Math.max(to.column, Math.min(round, from.column + 1));
  }
  const byColumn = Map.groupBy(nodes.values(), ({ column }) => column);
  return { columns: [...byColumn.keys()].sort().map((column) => byColumn.get(column)), edges };
}

/** Returns an SVG path from one box to another, with an arrowhead. */
function curve(frame, from, to) {
  const isForward = to.left > from.right;
  const [x1, y1] = [from.right - frame.left, (from.top + from.bottom) / 2 - frame.top];
  const [x2, y2] = [(isForward ? to.left : to.right) - frame.left, (to.top + to.bottom) / 2 - frame.top];
  const [bend, barb] = isForward ? [(x1 + x2) / 2, -5] : [Math.max(x1, x2) + 16, 5];
  return `M${x1} ${y1} C${bend} ${y1} ${bend} ${y2} ${x2} ${y2} m${barb} -3 L${x2} ${y2} l${barb} 3`;
}

export function FactGraph({ facts }) {
  const [frame, boxes] = [useRef(), useRef(new Map()).current];
  const [paths, setPaths] = useState([]);
  const { columns, edges } = layOut(facts);
  useLayoutEffect(() => {
    const box = ({ key }) => boxes.get(key).getBoundingClientRect();
    const resizing = new ResizeObserver(() => {
      const outer = frame.current.getBoundingClientRect();
      setPaths(edges.map(([from, to]) => curve(outer, box(from), box(to))));
    });
    resizing.observe(frame.current);
    return () => resizing.disconnect();
  }, [facts]);
  const node = ({ key, relations, name, entity }) => html`
    <div key=${key} class="node ${entity == null ? "value" : ""}" ref=${(element) => void boxes.set(key, element)}>
      ${relations.size > 0 && html`<small>${[...relations].join(", ")}</small>`}
      <${Name} ...${{ name, entity }} />
    </div>
  `;
  const spoken = facts.map(({ subject, relation, object }) => `${subject.name}, ${relation}: ${object.name}`).join("; ");
  return html`
    <div class="facts" role="group" aria-label="Facts: ${spoken}" ref=${frame}>
      <svg aria-hidden="true">${paths.map((path) => html`<path d=${path} />`)}</svg>
      ${columns.map((nodes) => html`<div class="column">${nodes.map(node)}</div>`)}
    </div>
  `;
}
