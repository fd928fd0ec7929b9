// Versions with the gate's evidence, and the operator's commands.
import { command } from "./api.js";
import { badge, button, card, html, percent, present, row, spaced, table, when } from "./dom.js";

const TASKS_SHOWN = 3;
const PHASES = {
  shadow: "is being scored on recent dialogues",
  aligning: "is being aligned to the live behaviour",
  canary: "is on trial",
  waiting: "awaits approval",
  probation: "is live, and still watched",
};

const number = (value) => value.toLocaleString([], { maximumFractionDigits: 3 });

/** Figures that end in _before and _after are shown as a pair. */
const summary = (figures) =>
  Object.entries(figures)
    .filter(([name]) => !name.endsWith("_after"))
    .map(([name, value]) => {
      const stem = name.replace(/_before$/, "");
      return `${spaced(stem)} ${number(value)}${stem === name ? "" : ` → ${number(figures[`${stem}_after`])}`}`;
    })
    .join(" · ");

export function header({ live, is_paused, held, lag }) {
  const isHeld = is_paused || held.length > 0;
  return present(
    lag > 100 && badge("paused", `${number(lag)} records wait for a worker`),
    isHeld && badge("paused", is_paused ? "paused" : `tasks on hold: ${held.length}`),
    badge("live", `version ${live} is live`),
    isHeld && button("Resume", () => command("Resume", "What was rolled back is refitted from the examples of now.", { command: "resume" })),
    !is_paused && button("Pause", () => command("Pause", "No new version is published until you resume.", { command: "pause" })),
  );
}

export function trialCard({ trial }) {
  if (!trial) return null;
  const { version, phase, share, figures } = trial;
  const goLive = (label, name) =>
    button(label, () => command(`${label}: version ${version}`, "It goes live for all users.", { command: name, version }), "primary");
  const withdraw = () => command(`Roll back version ${version}`, "It is withdrawn, and releases pause.", { command: "rollback", version });
  return card(
    [`A new base, version ${version}, ${PHASES[phase]} `, phase !== "probation" && badge(phase, `${percent(share)} of users`)],
    html("p", {}, summary(figures) || "No rated dialogue has met it yet."),
    row(
      phase === "waiting" && goLive("Approve", "approve"),
      phase === "canary" && goLive("Approve now", "promote"),
      phase !== "probation" && button("Roll back", withdraw),
    ),
  );
}

export function versionsCard({ versions, live }, count) {
  const tasks = ({ tasks }) =>
    tasks.slice(0, TASKS_SHOWN).map((task) => task.replace(/^relation:/, "")).join(", ") +
    (tasks.length > TASKS_SHOWN ? ` and ${tasks.length - TASKS_SHOWN} more` : "");
  const evidence = ({ evidence }) => {
    const lines = Object.entries(evidence).map(([name, figures]) => html("div", {}, html("b", {}, name), " ", summary(figures)));
    if (lines.length === 1) return summary(Object.values(evidence)[0]);
    const rows = Object.values(evidence).filter((figures) => "theft_after" in figures);
    const sum = (name) => rows.reduce((total, figures) => total + figures[name], 0);
    const gist = rows.length ? `right ${sum("right_before")} → ${sum("right_after")} of ${sum("questions")}` : Object.keys(evidence).join(", ");
    return lines.length > 0 && html("details", {}, html("summary", {}, gist), lines);
  };
  const goBack = ({ version }) =>
    command(`Roll back to version ${version}`, "Bots serve it again, and releases pause until you resume.", { command: "rollback", version });
  return card(
    "Versions",
    table(versions.slice(0, count), {
      Version: (each) => each.version,
      Stage: (each) => badge(each.stage === "live" && each.version !== live ? "was_live" : each.stage),
      Time: (each) => when(each.time),
      Tasks: tasks,
      Reason: (each) => each.reason,
      Evidence: evidence,
      "": (each) => each.version === each.live && each.live !== live && button("Roll back to this", () => goBack(each)),
    }),
  );
}

export function versions(state) {
  const controls = table(state.controls, {
    Time: (each) => when(each.time),
    Command: (each) => [each.command, " ", each.is_refused && badge("rolled_back", "refused")],
    About: (each) => each.user ?? each.task ?? each.dialogue,
    Reason: (each) => each.reason,
    Outcome: (each) => each.outcome,
  });
  return [trialCard(state), versionsCard(state), card("Operators' commands", controls)];
}
