// Versions with the gate's evidence, and the operator's commands.
import { command } from "./api.js";
import { badge, button, card, html, percent, present, row, spaced, table, when } from "./dom.js";
import { versionScores } from "./scores.js";

const TASKS_SHOWN = 3;
const PHASES = {
  shadow: "is being scored on recent dialogues",
  aligning: "is being tuned to agree more with the live version",
  canary: "is in canary",
  waiting: "awaits approval",
  probation: "is live, on probation",
};

const number = (value) => value.toLocaleString([], { maximumFractionDigits: 3 });

/** Figures that end in _before and _after are shown as a pair. */
const summary = (figures) =>
  Object.entries(figures)
    .filter(([name]) => !name.endsWith("_after"))
    .map(([name, value]) => {
      const stem = name.replace(/_before$/, "");
      const after = stem === name ? "" : ` → ${number(figures[`${stem}_after`])}`;
      return `${spaced(stem.replace(/^theft/, "interference"))} ${number(value)}${after}`;
    })
    .join(" · ");

export function header({ live, is_paused, held, lag }) {
  const isHeld = is_paused || held.length > 0;
  return present(
    lag > 100 && badge("paused", `${number(lag)} records wait for a worker`),
    isHeld && badge("paused", is_paused ? "paused" : `tasks on hold: ${held.length}`),
    badge("live", `version ${live} is live`),
    isHeld && button("Resume", () => command("Resume", "Whatever was rolled back is refitted from the current examples.", { command: "resume" })),
    !is_paused && button("Pause", () => command("Pause", "No new version is published until you resume.", { command: "pause" })),
  );
}

export function rolloutCard({ trial: rollout }) {
  if (!rollout) return null;
  const { version, phase, share, figures } = rollout;
  const goLive = (label, name) =>
    button(label, () => command(`${label}: version ${version}`, "This version goes live for all users.", { command: name, version }), "primary");
  const withdraw = () => command(`Roll back version ${version}`, "This version is withdrawn, and releases pause.", { command: "rollback", version });
  return card(
    [`A new base model, version ${version}, ${PHASES[phase]} `, phase !== "probation" && badge(phase, `${percent(share)} of users`)],
    html("p", {}, summary(figures) || "This version has served no rated dialogue yet."),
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
    const classifiers = Object.values(evidence).filter((figures) => "theft_after" in figures);
    const sum = (name) => classifiers.reduce((total, figures) => total + figures[name], 0);
    const gist = classifiers.length ? `right ${sum("right_before")} → ${sum("right_after")} of ${sum("questions")}` : Object.keys(evidence).join(", ");
    return lines.length > 0 && html("details", {}, html("summary", {}, gist), lines);
  };
  const goBack = ({ version }) =>
    command(`Roll back to version ${version}`, "Bots serve this version again, and releases pause until you resume.", { command: "rollback", version });
  return card(
    "Versions",
    table(versions.slice(0, count), {
      Version: (event) => event.version,
      Stage: (event) => badge(event.stage === "live" && event.version !== live ? "was_live" : event.stage),
      Time: (event) => when(event.time),
      Tasks: tasks,
      Reason: (event) => event.reason,
      Evidence: evidence,
      "": (event) => event.version === event.live && event.live !== live && button("Roll back to this", () => goBack(event)),
    }),
  );
}

export function versions(state) {
  const controls = table(state.controls, {
    Time: (event) => when(event.time),
    Command: (event) => [event.command, " ", event.is_refused && badge("rolled_back", "refused")],
    Target: (event) => event.user ?? event.task ?? event.dialogue,
    Reason: (event) => event.reason,
    Outcome: (event) => event.outcome,
  });
  return [rolloutCard(state), versionsCard(state), versionScores(state.learning), card("Operators' commands", controls)];
}
