// How often the bot's first reply is right or wrong, and how many labels those figures rest on.
import { lineChart } from "./charts.js";
import { card, faint, html, percent, row, table } from "./dom.js";

const MIN_PLOTTED = 5;

const count = (number) => number.toLocaleString();

/** Formats the share that was right at once, with its 95% margin. */
export const rightAtOnce = ({ right_at_once, margin }) =>
  right_at_once == null ? "–" : `${percent(right_at_once)} ±${Math.round(100 * margin)}`;

/** Returns a period's scores for new wordings, or no scores if it had too few to plot. */
export const newWordings = ({ new_wordings }) => (new_wordings.dialogues < MIN_PLOTTED ? {} : new_wordings);

export const labelCounts = ({ dialogues, labelled, answered }) =>
  `${count(dialogues)} dialogues; ${count(labelled)} of ${count(answered)} answers labelled`;

export const legend = (...names) => names.map((name, index) => html("span", { class: ["first", "second", "third"][index] }, `● ${name}`));

/** Returns a card for each figure over time, and a card that says what they rest on. */
export function scoreCards(learning, axis) {
  if (!learning.dialogues) return [];
  const middle = ({ time, until }) => (Date.parse(time) + Date.parse(until)) / 2;
  const chart = (label, name, latest) => {
    const lines = [(period) => period, newWordings].map((part) =>
      learning.over_time.map((period) => [middle(period), part(period)[name]]),
    );
    const highest = Math.max(...lines.flat().map(([, share]) => share ?? 0));
    const top = name === "wrong_at_once" && highest <= 0.4 ? 0.4 : 1;
    return card(
      [label, html("span", { class: "figure" }, latest)],
      lineChart({ label, lines, top, formatY: percent, ...axis }),
      row(legend("all questions", "new wordings")),
    );
  };
  const last = learning.over_time.at(-1);
  return [
    chart("Right at once", "right_at_once", rightAtOnce(last)),
    chart("Wrong at once", "wrong_at_once", percent(last.wrong_at_once)),
    basisCard(learning),
  ];
}

function basisCard(learning) {
  const { answered, labelled, checked, unversioned, right_bounds: bounds, new_wordings: unseen } = learning;
  const line = (...text) => html("p", {}, text);
  return card(
    "What these figures rest on",
    line(`${labelCounts(learning)}. Right at once: ${rightAtOnce(learning)}.`),
    line(`New wordings, which nobody had asked or taught before: ${count(unseen.dialogues)}. Right at once: ${rightAtOnce(unseen)}.`),
    labelled < answered && line(`If every unlabelled answer were wrong, ${percent(bounds[0])} would be right at once, and if every one were right, ${percent(bounds[1])}.`),
    checked > 0 && line(`Spot checks that correct for biased ratings: ${count(checked)}.`),
    !checked && labelled < answered && line("The estimate assumes that they are like the rated answers. ", html("a", { href: "#checks" }, "Spot checks"), " measure that."),
    faint("A dialogue counts once it has ended.", unversioned > 0 && ` Those that name no version are not scored: ${count(unversioned)}.`),
  );
}

export const versionScores = ({ by_version }) =>
  card(
    "First replies by version",
    table(
      by_version,
      {
        Version: ({ version }) => version,
        Dialogues: ({ dialogues }) => count(dialogues),
        "Right at once": rightAtOnce,
        "Wrong at once": ({ wrong_at_once }) => percent(wrong_at_once),
        "Answers labelled": ({ labelled, answered }) => `${count(labelled)} of ${count(answered)}`,
        "New wordings": ({ new_wordings }) => count(new_wordings.dialogues),
        "New, right at once": ({ new_wordings }) => rightAtOnce(new_wordings),
        "New, wrong at once": ({ new_wordings }) => percent(new_wordings.wrong_at_once),
      },
      "No version has replied yet.",
    ),
  );
