// The views that an operator types into: the review queue, proposals, an entity's facts, and the chat.
import { call } from "./api.js";
import { timeline } from "./charts.js";
import { badge, button, card, faint, field, form, html, notify, percent, row } from "./dom.js";

export async function review() {
  const groups = await call("review");
  const cards = groups.map(({ group, dialogues, guesses, questions }) => {
    async function label(relation) {
      const decided = await call("review", { group, relation });
      notify(relation ? `Labelled ${decided.dialogues} as ${decided.relation}.` : `Dismissed ${decided.dialogues}.`);
      shown.remove();
    }
    const shown = card(
      `Unresolved: ${dialogues}`,
      html("ul", {}, questions.map((question) => html("li", {}, question))),
      form(
        ({ value }) => label(value),
        guesses.map((guess) => button(guess, () => label(guess))),
        field("Another relation", { required: "" }),
        html("button", {}, "Label"),
        button("Dismiss", () => label(null)),
      ),
    );
    return shown;
  });
  return cards.length ? cards : card("Review", faint("No question is unresolved."));
}

export async function proposals() {
  const cards = (await call("proposals")).map(({ proposal, text, belief, is_believed, asked, paths }) => {
    async function decide(verdict) {
      await call("proposals", { proposal, verdict });
      notify(`${verdict === "confirmed" ? "Confirmed" : "Rejected"}: ${text}`);
      shown.remove();
    }
    const shown = card(
      text,
      row(badge(is_believed ? "live" : "shadow", `confidence ${percent(belief)}`), asked > 0 && badge("canary", `asked by ${asked}`)),
      paths.length ? html("ul", {}, paths.map((path) => html("li", {}, path))) : faint("No short path supports this fact. It is inferred from similar entities."),
      row(button("Confirm", () => decide("confirmed"), "primary"), button("Reject", () => decide("rejected"))),
    );
    return shown;
  });
  return cards.length ? cards : card("Proposals", faint("No proposal awaits a decision. Run “pliant propose” to make some."));
}

export function entity() {
  const found = html("div");
  async function show(wanted) {
    const { entity, name, facts, others, left_out } = await call(`history?${new URLSearchParams({ entity: wanted })}`);
    const namesakes = others.length > 0 && row(faint("Also:"), others.map((other) => button(other, () => show(other))));
    notify("");
    found.replaceChildren(card(`${name} (${entity})`, timeline(facts), left_out > 0 && faint(`And ${left_out} more.`), namesakes));
  }
  return [form(({ value }) => show(value), field("An entity's name or id", { required: "" }), html("button", { class: "primary" }, "Show")), found];
}

export function chat() {
  const transcript = html("div", { class: "chat", role: "log" });
  let openDialogue, topic, buttons;

  function add(speaker, text) {
    buttons?.remove();
    transcript.append(html("p", { class: speaker }, text));
  }

  function showReply(dialogue, reply) {
    const path = `dialogues/${dialogue}`;
    async function choose(label, option) {
      add("user", label);
      showReply(dialogue, await call(`${path}/choose`, { option }));
    }
    async function rate(success) {
      await call(`${path}/feedback`, { success });
      buttons.replaceChildren(faint("Rated."));
    }
    const words = reply.rows.length > 0 ? html("span", { class: "rows" }, reply.text) : reply.text;
    add("bot", [words, " ", html("small", { class: "faint" }, `version ${reply.version}`)]);
    openDialogue = ["clarify", "ask_slot"].includes(reply.action) ? dialogue : null;
    topic = reply.entity ?? topic;
    buttons = row(
      reply.options.map(({ label }, option) => button(label, () => choose(label, option))),
      reply.options.length > 0 && button("None of these", () => choose("None of these", null)),
      reply.action === "answer" && [button("Right", () => rate(true)), button("Wrong", () => rate(false))],
    );
    transcript.append(buttons);
  }

  async function say(input) {
    const text = input.value;
    input.value = "";
    add("user", text);
    if (openDialogue) return showReply(openDialogue, await call(`dialogues/${openDialogue}/say`, { text }));
    const { dialogue, reply } = await call("dialogues", { text, user: "console", entity: topic });
    showReply(dialogue, reply);
  }

  return card(
    "Chat, recorded as the user “console”",
    transcript,
    form(say, field("Ask the bot", { required: "" }), html("button", { class: "primary" }, "Send")),
  );
}
