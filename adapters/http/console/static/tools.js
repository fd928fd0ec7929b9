// The views of the graph: proposed facts, and an entity's facts.
import { call } from "./api.js";
import { timeline } from "./charts.js";
import { badge, button, card, faint, field, form, html, notify, percent, row } from "./dom.js";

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
