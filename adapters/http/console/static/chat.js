// The chat, in which an operator talks to the bot and corrects it as staff.
import { call } from "./api.js";
import { button, card, faint, field, form, html, row } from "./dom.js";
import { readingPicker } from "./labelling.js";

export function chat() {
  const transcript = html("div", { class: "chat", role: "log" });
  let openDialogue, context, controls;

  /** Adds a line, and removes the controls of the last reply. */
  function add(speaker, text) {
    controls?.remove();
    return transcript.appendChild(html("p", { class: speaker }, text));
  }

  async function correct(dialogue, verdict) {
    const shown = controls;
    const line = add("note", "Learning…");
    try {
      line.textContent = (await call("corrections", { dialogue, ...verdict })).text;
    } catch (error) {
      line.replaceWith(shown);
      throw error;
    }
  }

  async function offerReadings(dialogue, shown) {
    function teach(said, verdict) {
      add("user", said);
      openDialogue = null;
      return correct(dialogue, verdict);
    }
    const readings = await call(`readings?${new URLSearchParams({ dialogue })}`);
    shown.append(readingPicker(readings, ({ label, query }) => teach(label, { query }), (answer) => teach(answer, { answer })));
  }

  async function showReply(dialogue, reply) {
    async function choose(label, option) {
      add("user", label);
      await showReply(dialogue, await call(`dialogues/${dialogue}/choose`, { option }));
    }
    async function reject() {
      await call("corrections", { dialogue, success: false });
      shown.replaceChildren(faint("Noted. What was meant?"));
      await offerReadings(dialogue, shown);
    }
    const words = reply.rows.length > 0 ? html("span", { class: "rows" }, reply.text) : reply.text;
    add("bot", [words, " ", html("small", { class: "faint" }, `version ${reply.version}`)]);
    openDialogue = ["clarify", "ask_slot"].includes(reply.action) ? dialogue : null;
    context = reply.context ?? context;
    if (reply.correction) {
      const { dialogue: corrected, query } = reply.correction;
      await correct(corrected, query ? { query } : { success: false });
    }
    const isAnswer = reply.action === "answer";
    if (isAnswer && !reply.query) return; // small talk
    const buttons = row(
      reply.options.map(({ label }, option) => button(label, () => choose(label, option))),
      reply.options.length > 0 && button("None of these", () => choose("None of these", null)),
      isAnswer && [button("Right", () => correct(dialogue, { success: true })), button("Wrong", reject)],
    );
    const shown = (controls = transcript.appendChild(html("div", {}, buttons)));
    if (!isAnswer) return offerReadings(dialogue, shown);
    const implied = await call("corrections", { dialogue });
    if (implied) shown.before(html("p", { class: "note" }, implied.text));
  }

  async function say(input) {
    const text = input.value;
    input.value = "";
    add("user", text);
    if (openDialogue) return showReply(openDialogue, await call(`dialogues/${openDialogue}/say`, { text }));
    const { dialogue, reply } = await call("dialogues", { text, user: "console", context });
    await showReply(dialogue, reply);
  }

  function newTopic() {
    openDialogue = context = null;
    add("note", "New topic.");
  }

  return card(
    "Chat. Your ratings and corrections count as staff's",
    transcript,
    form(say, field("Ask the bot", { required: "" }), html("button", { class: "primary" }, "Send"), button("New topic", newTopic)),
  );
}
