// The dialogues that failed, and the users who contradict the bot the most.
import { html, useState } from "../lib/vendor.js";
import { withQuery } from "../parts/api.js";
import { command } from "../parts/decisions.js";
import { Button, Card, Polled, Search, Select, Table, Time } from "../parts/elements.js";
import { ExplainButton } from "../parts/explain.js";
import { count } from "../parts/format.js";
import { usePoll } from "../parts/hooks.js";

const CAUSES = {
  misread: "Answered, but misread the question",
  rated_wrong: "Answered, and rated wrong",
  no_entity: "Handed off: no entity was found",
  no_option_fit: "Handed off: no option fitted",
  not_understood: "Handed off: no relation was likely",
  user_left: "The user left",
};

const FAILURE_COLUMNS = [
  ["Question", ({ question }) => html`<bdi>${question}</bdi>`],
  ["What happened", ({ cause }) => CAUSES[cause] ?? cause],
  ["Time", ({ time }) => html`<${Time} time=${time} />`],
  ["User", ({ user }) => user != null && html`<bdi>${user}</bdi>`],
  ["Version", ({ version }) => version],
  ["", ({ dialogue }) => html`<${ExplainButton} dialogue=${dialogue} />`],
];

const USER_COLUMNS = [
  ["User", ({ user }) => html`<bdi>${user}</bdi>`],
  ["Dialogues", ({ dialogues }) => count(dialogues)],
  ["Labels", ({ labels }) => count(labels)],
  ["Disputed", ({ disputed }) => count(disputed)],
  [
    "",
    ({ user, latest, ignored }) => html`
      <div class="row">
        <${ExplainButton} dialogue=${latest}>Explain latest<//>
        <${Button} onClick=${() => command({ command: ignored ? "heed" : "ignore", user })}>${ignored ? "Stop ignoring" : "Ignore"}<//>
      </div>
    `,
  ],
];

export function Failures() {
  // `pages` holds, for each page after the first, the dialogue after which it begins.
  const [{ cause, search, pages }, setWanted] = useState({ cause: "", search: "", pages: [] });
  const change = (wanted) => setWanted({ cause, search, pages: [], ...wanted });
  const poll = usePoll(withQuery("failures", { cause: cause || null, search, after: pages.at(-1) }));
  const content = ({ causes, failures, next, users }) => {
    const total = Object.values(causes).reduce((sum, number) => sum + number, 0);
    const options = Object.entries(CAUSES).map(([key, text]) => [key, `${text} (${count(causes[key] ?? 0)})`]);
    return html`
      <${Card} title="Failed dialogues">
        <div class="row">
          <${Select} label="Cause" value=${cause} options=${[["", `Any (${count(total)})`], ...options]} onChange=${(value) => change({ cause: value })} />
          <${Search} label="Find a question or a user" value=${search} onInput=${(value) => change({ search: value })} />
        </div>
        <${Table} rows=${failures} columns=${FAILURE_COLUMNS} keyOf=${({ dialogue }) => dialogue} />
        ${(next || pages.length > 0) &&
        html`
          <div class="row">
            <${Button} isInactive=${!pages.length} onClick=${() => change({ pages: pages.slice(0, -1) })}>Newer<//>
            <${Button} isInactive=${!next || !poll.isCurrent} onClick=${() => change({ pages: [...pages, next] })}>Older<//>
          </div>
        `}
      <//>
      <${Card} title="Users who contradict the bot the most">
        <${Table} rows=${users} columns=${USER_COLUMNS} keyOf=${({ user }) => user} />
      <//>
    `;
  };
  return html`<${Polled} poll=${poll}>${content}<//>`;
}
