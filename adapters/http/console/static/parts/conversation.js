// The chat's conversation. It lives outside the view, and in the tab's storage, so that it outlasts both.
import { effect, signal } from "../lib/vendor.js";
import { call, withQuery } from "./api.js";
import { decide } from "./decisions.js";

const KEPT = 60;
const FORGOTTEN = "The server no longer holds that dialogue, perhaps after a restart, so the question is asked anew.";

const stored = JSON.parse(sessionStorage.getItem("chat")) ?? {};

/**
 * Each message has an `id` and a `speaker`, which is "user", "bot" or "note". The bot's also has its
 * `dialogue`, the `question`, the `reply`, and once loaded the `answer`, the `readings` and a `lesson`.
 */
export const messages = signal(stored.messages?.map((message) => ({ ...message, isTeaching: false })) ?? []);
export const draft = signal(stored.draft ?? "");
export const isReplying = signal(false);
/** What a follow-up needs to know. */
const context = signal(stored.context);

effect(() => {
  const state = JSON.stringify({ messages: messages.value, draft: draft.value, context: context.value });
  try {
    sessionStorage.setItem("chat", state);
  } catch {
    sessionStorage.removeItem("chat"); // it is too large to outlast a reload
  }
});

function add(message) {
  const id = (messages.value.at(-1)?.id ?? 0) + 1;
  messages.value = [...messages.value, { ...message, id }].slice(-KEPT);
  return id;
}

const update = (id, fields) => (messages.value = messages.value.map((message) => (message.id === id ? { ...message, ...fields } : message)));

/** Returns the bot's last message, if it asked something that has no answer yet. */
export function openQuestion() {
  const last = messages.value.findLast(({ speaker, isNewTopic }) => speaker === "bot" || isNewTopic);
  return ["clarify", "ask_slot"].includes(last?.reply?.action) && !last.lesson ? last : null;
}

export function newTopic() {
  context.value = null;
  add({ speaker: "note", text: "New topic.", isNewTopic: true });
}

export function say(text) {
  const open = openQuestion();
  return exchange(text, () => (open ? goOn(open, "say", { text }, text) : begin(text)));
}

export function choose(label, option) {
  const open = openQuestion();
  return exchange(label, () => goOn(open, "choose", { option }, open.question));
}

/** Sends staff's verdict on one of the bot's messages, and shows what the bot learned from it. */
export async function teach(id, verdict) {
  const { dialogue } = messages.value.find((message) => message.id === id);
  update(id, { isTeaching: true, problem: null });
  try {
    const lesson = await decide("corrections", { dialogue, ...verdict });
    update(id, { isTeaching: false, ...(lesson && { lesson, verdict }) });
  } catch (error) {
    update(id, { isTeaching: false, problem: error.message });
  }
}

/** Shows what the person said, and then the reply. Returns whether one came. */
async function exchange(said, request) {
  isReplying.value = true;
  add({ speaker: "user", text: said });
  try {
    receive(await request());
    return true;
  } catch (error) {
    add({ speaker: "note", text: `${error.message} The message was not answered.`, isProblem: true });
    return false;
  } finally {
    isReplying.value = false;
  }
}

async function begin(question) {
  return { ...(await call("dialogues", { text: question, user: "console", context: context.value })), question };
}

async function goOn({ dialogue, question }, action, body, instead) {
  try {
    return { dialogue, question, isContinued: true, reply: await call(`dialogues/${dialogue}/${action}`, body) };
  } catch (error) {
    if (error.status !== 404) throw error;
    add({ speaker: "note", text: FORGOTTEN });
    return begin(instead);
  }
}

function receive({ dialogue, question, isContinued, reply: { action, text, version, options, query, rows, ...rest } }) {
  context.value = rest.context ?? context.value;
  const reply = { action, text, version, options, query, hasTable: rows.length > 0, confidence: rest.confidence, teacher: rest.teacher };
  const corrected = messages.value.findLast((message) => message.dialogue && message.dialogue === rest.correction?.dialogue);
  const id = add({ speaker: "bot", dialogue, question, reply });
  const load = (field, request) => request.then((found) => update(id, { [field]: found }), (error) => update(id, { problem: error.message }));
  if (corrected) teach(corrected.id, rest.correction.query ? { query: rest.correction.query } : { success: false });
  if (action === "answer" && !query) return; // small talk
  if (query) load("answer", call("answer", query));
  load("readings", call(withQuery("readings", { dialogue })));
  if (action === "answer" && isContinued) teach(id, {}); // the option that was picked is a label
}
