// Numbers, times and names as text.

export const count = (number) => number.toLocaleString();

export const counted = (number, noun, plural = `${noun}s`) => `${count(number)} ${number === 1 ? noun : plural}`;

export const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Formats a time in the browser's zone. */
export const dateAndTime = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

/** Formats a fact's start or end in the deployment's zone, where midnight stands for a plain date. */
export function factTime(time, timeZone) {
  const moment = new Date(time);
  const isDate = moment.toLocaleTimeString("en-GB", { timeZone }) === "00:00:00";
  return moment.toLocaleString([], { timeZone, dateStyle: "medium", timeStyle: isDate ? undefined : "short" });
}

export function ago(seconds) {
  if (seconds < 90) return `${Math.floor(seconds)} s ago`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min ago`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h ago`;
  return `${Math.round(seconds / 86400)} days ago`;
}

/** Formats the share that was right at once, with its 95% margin. */
export const rightAtOnce = ({ right_at_once, margin }) =>
  right_at_once == null ? "–" : `${percent(right_at_once)} ±${Math.round(100 * margin)}`;

/** Says how some dialogues' first replies went, and how many labels that rests on. */
export function sayScores(scores) {
  if (!scores.dialogues) return "No dialogues.";
  const dialogues = counted(scores.dialogues, "dialogue");
  if (scores.right_at_once == null) return `${dialogues}, with no answer rated yet.`;
  const labels = scores.answered ? `; ${count(scores.labelled)} of ${counted(scores.answered, "answer")} labelled` : "";
  return `${rightAtOnce(scores)} right at once, ${percent(scores.wrong_at_once)} wrong (${dialogues}${labels}).`;
}
