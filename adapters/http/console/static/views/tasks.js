// Each task, such as a relation, with its learning curve and its controls.
import { html, useState } from "../lib/vendor.js";
import { withQuery } from "../parts/api.js";
import { LineChart } from "../parts/chart.js";
import { command } from "../parts/decisions.js";
import { Badge, Button, Card, Faint, Pager, Polled, Search } from "../parts/elements.js";
import { capitalised, counted, percent, sayScores } from "../parts/format.js";
import { usePoll, useStableList } from "../parts/hooks.js";

function Curve({ title, scores: { over_time: periods, dialogues } }) {
  const lines = [
    { name: "right at once", tone: "good", values: periods.map((period) => period.right_at_once) },
    { name: "wrong at once", tone: "bad", values: periods.map((period) => period.wrong_at_once) },
  ];
  const xs = periods.map(({ after }) => after);
  return html`<${LineChart} label="Learning curve of ${title}" span=${[0, dialogues]} top=${1} format=${percent} ...${{ xs, lines }} />`;
}

function Task({ task, title, scores, examples, has_model, is_held }) {
  const control = () => command({ command: is_held ? "resume" : "rollback", task });
  return html`
    <${Card} title=${capitalised(title)} aside=${is_held && html`<${Badge} tone="warn">on hold<//>`}>
      ${scores.over_time.length > 1 && html`<${Curve} ...${{ title, scores }} />`}
      <p>${sayScores(scores)}</p>
      ${!task && html`<${Faint}>The bot had no reading of these questions, and nobody has said what they meant.<//>`}
      ${examples != null && html`<${Faint}>${counted(examples, "example")} kept for training.<//>`}
      ${(has_model || is_held) && html`<div><${Button} onClick=${control}>${is_held ? "Resume task" : "Roll back task"}<//></div>`}
    <//>
  `;
}

function TaskGrid({ tasks }) {
  const shown = useStableList(tasks, ({ task }) => task).filter(({ isGone }) => !isGone);
  if (!shown.length) return html`<${Faint}>No task has that name.<//>`;
  return html`<div class="grid">${shown.map(({ key, item }) => html`<${Task} key=${key ?? ""} ...${item} />`)}</div>`;
}

export function Tasks() {
  const [wanted, setWanted] = useState({ search: "", page: 0 });
  const poll = usePoll(withQuery("tasks", wanted));
  const list = ({ tasks, total, page_size }) => html`
    <${TaskGrid} key=${poll.path} tasks=${tasks} />
    <${Pager} page=${wanted.page} size=${page_size} total=${total} onPage=${(page) => setWanted({ ...wanted, page })} />
  `;
  return html`
    <div class="row"><${Search} label="Find a task" value=${wanted.search} onInput=${(search) => setWanted({ search, page: 0 })} /></div>
    <${Faint}>A task is a part that is trained and rolled back on its own. Its curve is by the number of its dialogues so far. A question that is more than a lookup counts under the query parser. For stock replies, each turn counts as one dialogue.<//>
    <${Polled} poll=${poll}>${list}<//>
  `;
}
