// How the dialogues went: over time, by task, by cause of failure, and by user.
import { call, command } from "./api.js";
import { clock, lineChart } from "./charts.js";
import { badge, button, card, closeDialog, faint, html, percent, row, showDialog, spaced, table, when } from "./dom.js";
import { trialCard, versionsCard } from "./releases.js";

const CURVES_SHOWN = 60;
const CAUSES = {
  misread: "Answered another question than was meant",
  rated_wrong: "Answered, and rated wrong",
  no_entity: "Handed off: no entity was found",
  no_option_fit: "Handed off: no option fitted",
  not_understood: "Handed off: no relation was likely",
  user_left: "The user left",
};

const figure = (value) => html("span", { class: "figure" }, value);
const grid = (cards) => html("div", { class: "grid" }, cards);

export function overview(state) {
  return [overTime(state), trialCard(state), versionsCard(state, 6), usersCard(state.users.slice(0, 3))];
}

function overTime({ over_time: stretches, versions }) {
  if (!stretches.length) return card("Dialogues", faint("None has ended yet."));
  const releases = versions.filter((each) => ["live", "canary", "rolled_back"].includes(each.stage));
  const times = stretches.flatMap((each) => [each.time, each.until]).map(Date.parse);
  const span = [times[0], Math.max(times.at(-1), ...releases.map((each) => Date.parse(each.time)))];
  const marks = releases
    .map((each) => ({ x: Date.parse(each.time), kind: each.stage, title: `Version ${each.version}, ${spaced(each.stage)}: ${each.reason}` }))
    .filter((mark) => mark.x >= span[0]);
  const chart = (label, name, formatY, least) => {
    const line = stretches.map((each) => [(Date.parse(each.time) + Date.parse(each.until)) / 2, each[name]]);
    const top = least * Math.max(1, Math.ceil(Math.max(...line.map(([, value]) => value)) / least));
    const latest = line.findLast(([, value]) => value != null)?.[1];
    return card([label, figure(formatY(latest))], lineChart({ label, lines: [line], span, top, formatX: clock(span), formatY, marks }));
  };
  const total = stretches.reduce((sum, each) => sum + each.dialogues, 0);
  return [
    grid([
      chart("Success, of those rated", "success", percent, 1),
      chart("Turns", "turns", (turns) => turns.toFixed(1), 2),
      chart("Hand-offs", "hand_offs", percent, 0.2),
    ]),
    faint(`The latest ${total.toLocaleString()} dialogues. Upright lines are releases: blue went live, amber is a canary, red a rollback.`),
  ];
}

export function tasks({ curves, held }) {
  const curve = ({ task, points, dialogues, success }) =>
    card(
      [task, " ", held.includes(task) && badge("paused", "on hold"), figure(percent(success))],
      lineChart({
        label: `Learning curve of ${task}`,
        lines: ["success", "at_once"].map((name) => points.map((each) => [each.after, each[name]])),
        span: [0, dialogues],
        top: 1,
        formatX: (count) => (count ? `${count} dialogues` : "0"),
        formatY: percent,
        height: 130,
      }),
      held.includes(task)
        ? button("Resume task", () => command(`Resume ${task}`, "It is refitted from its examples of now.", { command: "resume", task }))
        : button("Roll back task", () => command(`Roll back ${task}`, "It gets its earlier row, and holds until resumed.", { command: "rollback", task })),
    );
  const shown = grid(curves.slice(0, CURVES_SHOWN).map(curve));
  const filter = ({ target }) =>
    shown.replaceChildren(...curves.filter((each) => each.task.includes(target.value)).slice(0, CURVES_SHOWN).map(curve));
  return [
    row(
      html("input", { type: "search", "aria-label": "Task", placeholder: `Find among ${curves.length} tasks`, input: filter }),
      html("span", { class: "first" }, "● right"),
      html("span", { class: "second" }, "● right with no question back"),
    ),
    shown,
  ];
}

export function failures(state) {
  const byCause = state.failures.map(({ cause, dialogues, latest }) =>
    card(
      [CAUSES[cause] ?? cause, figure(dialogues.toLocaleString())],
      table(latest, {
        Time: (each) => when(each.time),
        Question: (each) => each.question,
        User: (each) => each.user,
        Version: (each) => each.version,
        "": (each) => button("Explain", () => explain(each.dialogue)),
      }),
    ),
  );
  return [byCause.length ? byCause : card("Failed dialogues", faint("None.")), usersCard(state.users)];
}

function usersCard(users) {
  const ignore = ({ user, ignored }) =>
    ignored
      ? button("Stop ignoring", () => command(`Stop ignoring ${user}`, "Their dialogues count again from now on.", { command: "heed", user }))
      : button("Ignore", () => command(`Ignore ${user}`, "Their examples are dropped, and the rows are refitted.", { command: "ignore", user }));
  return card(
    "Users who contradict the bot the most",
    table(users, {
      User: (each) => each.user,
      Dialogues: (each) => each.dialogues,
      Labels: (each) => each.labels,
      Disputed: (each) => each.disputed,
      "": (each) => row(button("Explain latest", () => explain(each.latest)), ignore(each)),
    }),
  );
}

async function explain(dialogue) {
  const found = await call("explain", { dialogue, reason: "from the console" });
  const part = (title, rows, ...names) =>
    card(title, table(rows, Object.fromEntries(names.map((name) => [spaced(name), (each) => String(each[name] ?? "")]))));
  showDialog(
    part(`Dialogue ${dialogue}`, [found], "user", "time", "version", "outcome", "success", "label", "reward"),
    part("Turns", found.turns, "turn", "text", "chosen", "action", "entity", "relation", "results", "reward"),
    part("Scores", found.scores, "entity", "relation", "score"),
    part("Facts", found.facts, "subject", "relation", "object", "valid_from", "valid_to"),
    part("Feedback", found.feedback, "time", "source", "success", "entity", "relation", "answers"),
    button("Close", closeDialog),
  );
}
