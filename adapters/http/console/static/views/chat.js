// The chat, in which an operator talks to the bot, sees how it read a question, and corrects it.
import { html, useEffect, useRef } from "../lib/vendor.js";
import { choose, draft, isReplying, messages, newTopic, openQuestion, say, teach } from "../parts/conversation.js";
import { StateBadge, UndoButton, useEntry } from "../parts/decisions.js";
import { Button, Card, Details, Faint, Name, Problem, Table } from "../parts/elements.js";
import { FactGraph } from "../parts/facts.js";
import { count, percent } from "../parts/format.js";
import { usePoll } from "../parts/hooks.js";
import { ReadingPicker } from "../parts/readings.js";

const SUGGESTIONS_MS = 60_000;
const ROWS_OPEN = 12;

/** Returns a reply's text without what is shown in another form: its table, or its options. */
function wordsOf({ text, options, hasTable }, answer) {
  if (options.length > 1 && text.includes("(1)")) return text.slice(0, text.indexOf("(1)"));
  return hasTable && answer ? text.split("\n").filter((line) => !line.includes(" | ") && !line.startsWith("…")).join("\n") : text;
}

function Answer({ answer: { reading, columns, rows, total, facts, facts_left_out }, confidence }) {
  const table = html`<${Table} rows=${rows} columns=${columns.map((heading, index) => [heading, (row) => html`<${Name} ...${row[index]} />`])} />`;
  const shown = rows.length < total ? `The first ${count(rows.length)} of ${count(total)} rows` : `All ${count(rows.length)} rows`;
  return html`
    <p><span class="faint">Read as </span><strong><bdi>${reading}</bdi></strong>${confidence != null && html`<span class="faint">, ${percent(confidence)} likely</span>`}</p>
    <div class="evidence">
      ${rows.length > ROWS_OPEN ? html`<${Details} summary=${shown}>${table}<//>` : rows.length > 0 && table}
      ${facts.length > 0 && html`<div><${FactGraph} facts=${facts} />${facts_left_out > 0 && html`<${Faint}>The first ${facts.length} facts are drawn.<//>`}</div>`}
    </div>
  `;
}

function Teaching({ message: { id, reply, readings, lesson, verdict: given, isTeaching }, isLatest }) {
  const entry = useEntry(lesson?.id);
  const isInactive = isTeaching || entry?.is_undone;
  const verdict = (label, success) => html`<${Button} isInactive=${isInactive || given?.success === success} onClick=${() => teach(id, { success })}>${label}<//>`;
  let progress = lesson && html`${entry?.state === "waiting" && html`<${StateBadge} entry=${entry} />`}<span>${lesson.text.replaceAll("`", "")}</span><${UndoButton} entry=${entry} />`;
  if (entry?.is_undone) progress = "Undone. Ask again to teach another reading.";
  if (isTeaching) progress = "Sending the label, and waiting for a worker to learn it…";
  return html`
    ${reply.action === "answer" && html`<div class="row">${verdict("Right", true)}${verdict("Wrong", false)}</div>`}
    ${readings &&
    html`
      <${Details} key=${isLatest} summary=${reply.action === "answer" ? "Other readings" : "Teach what was meant"} isOpenAtFirst=${isLatest && !reply.options.length}>
        <${ReadingPicker} ...${{ readings, isInactive }} onPick=${({ query }) => teach(id, { query })} onAnswer=${(answer) => teach(id, { answer })} />
      <//>
    `}
    <${Progress}>${progress}<//>
  `;
}

/** Scrolls into view when its text changes, as it may be below the button that was pressed. */
function Progress({ children }) {
  const [ref, shown] = [useRef(), useRef()];
  useEffect(() => {
    const text = ref.current.textContent;
    if (shown.current !== undefined && shown.current !== text && ref.current.parentElement.matches(":focus-within")) {
      ref.current.scrollIntoView({ block: "nearest" });
    }
    shown.current = text;
  });
  return html`<div class="row outcome" ref=${ref}>${children}</div>`;
}

function Options({ options, isOpen }) {
  const button = (label, option) => html`<${Button} isInactive=${!isOpen || isReplying.value} onClick=${() => choose(label, option)}><bdi>${label}</bdi><//>`;
  return html`<div class="row">${options.map(({ label }, option) => button(label, option))}${button("None of these", null)}</div>`;
}

function BotMessage({ message, isLatest }) {
  const { reply, answer, problem } = message;
  const isSmallTalk = reply.action === "answer" && !reply.query;
  const isSuperseded = messages.value.some(({ id, dialogue }) => dialogue === message.dialogue && id > message.id);
  return html`
    <div class="reply stack" tabindex="-1">
      <div class="bubble bot">
        <span class="unseen">Bot: </span><bdi class="lines">${wordsOf(reply, answer)}</bdi>
        <small class="faint"> version ${reply.version}${reply.teacher && `, by the teacher ${reply.teacher}`}</small>
      </div>
      ${reply.options.length > 0 && html`<${Options} options=${reply.options} isOpen=${openQuestion() === message} />`}
      ${answer && html`<${Answer} answer=${answer} confidence=${reply.confidence} />`}
      ${!isSmallTalk && !isSuperseded && html`<${Teaching} ...${{ message, isLatest }} />`}
      <${Problem} error=${problem && { message: problem }} />
    </div>
  `;
}

function Message({ message, isLatest }) {
  if (message.speaker === "bot") return html`<${BotMessage} ...${{ message, isLatest }} />`;
  if (message.speaker === "user") return html`<div class="bubble user"><span class="unseen">You: </span><bdi>${message.text}</bdi></div>`;
  return html`<p class=${message.isProblem ? "problem" : "faint"}>${message.text}</p>`;
}

function Suggestions() {
  const { data = [] } = usePoll("suggested-questions", SUGGESTIONS_MS);
  const button = (question) => html`<${Button} key=${question} isInactive=${isReplying.value} onClick=${() => say(question)}><bdi>${question}</bdi><//>`;
  return data.length > 0 && html`<div class="row" role="group" aria-label="Suggested questions"><span class="faint">Try:</span>${data.map(button)}</div>`;
}

export function Chat() {
  const log = useRef();
  const last = messages.value.at(-1);
  useEffect(() => {
    const latest = last?.speaker === "bot" ? [...log.current.querySelectorAll(".user")].at(-1) : log.current.lastElementChild;
    latest?.scrollIntoView({ block: "start" });
  }, [last?.id, Boolean(last?.answer), Boolean(last?.readings)]);

  async function submit(event) {
    event.preventDefault();
    if (isReplying.value) return;
    const text = draft.value;
    draft.value = "";
    if (!(await say(text))) draft.value ||= text;
  }
  return html`
    <${Card} title="Chat">
      <${Faint}>You speak as staff: an option that you pick, a rating and a taught reading each retrain the bot, and can be undone. No score counts these questions.<//>
      <div class="transcript" role="log" aria-label="Conversation" ref=${log}>
        ${messages.value.map((message) => html`<${Message} key=${message.id} message=${message} isLatest=${message === last} />`)}
      </div>
      ${(!last || last.isNewTopic) && html`<${Suggestions} />`}
      <form class="row composer" onSubmit=${submit}>
        <label class="field">
          Ask the bot
          <input required maxlength="2000" autocomplete="off" value=${draft.value} onInput=${(event) => (draft.value = event.target.value)} />
        </label>
        <${Button} tone="primary" isInactive=${isReplying.value}>Send<//>
        <${Button} isInactive=${isReplying.value} onClick=${newTopic}>New topic<//>
      </form>
    <//>
  `;
}
