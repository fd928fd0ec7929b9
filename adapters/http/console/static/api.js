// Calls to the server. The token goes in a header, which no other site can make a browser send.
import { button, closeDialog, faint, field, form, html, showDialog, notify } from "./dom.js";

export class Forbidden extends Error {}

// No header can carry other characters, and the request would not even be sent.
export const keepToken = (token) => sessionStorage.setItem("token", token.replace(/[^!-~]/g, "?"));

export async function call(path, body) {
  const response = await fetch(`../v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  const message = Array.isArray(detail) ? detail.map((each) => each.msg).join("; ") : detail;
  throw new ([401, 403].includes(response.status) ? Forbidden : Error)(message);
}

/** Asks for a reason, and then gives the command. */
export function command(title, consequence, control) {
  async function give({ value: reason }) {
    closeDialog();
    notify((await call("controls", { ...control, reason })).outcome);
    dispatchEvent(new Event("changed"));
  }
  showDialog(
    html("h2", {}, title),
    html("p", {}, consequence),
    form(give, field("Reason"), html("button", { class: "primary" }, "Confirm"), button("Cancel", closeDialog)),
    faint("It is recorded with its time and reason."),
  );
}
