// The entry point: navigation, signing in, and redrawing the current view.
import { call, Forbidden, storeToken } from "./api.js";
import { chat } from "./chat.js";
import { card, faint, field, form, html, notify, present } from "./dom.js";
import { failures, overview, tasks } from "./health.js";
import { checks, review } from "./labelling.js";
import { header, versions } from "./releases.js";
import { entity, proposals } from "./tools.js";

const REFRESH_MS = 5000;
const REFRESHED_VIEWS = { overview, tasks, versions, failures };
const VIEWS = { ...REFRESHED_VIEWS, review, checks, proposals, entity, chat };

const [nav, main, statusBar] = ["nav", "main", "#state"].map((selector) => document.querySelector(selector));
const current = () => Object.keys(VIEWS).find((name) => location.hash === `#${name}`) ?? "overview";
let drawn = {};

async function draw() {
  const view = current();
  const state = await call("overview");
  const stateJson = JSON.stringify(state);
  if (stateJson !== drawn.stateJson) statusBar.replaceChildren(...header(state));
  const isInUse = main.querySelector("details[open], input:not(:placeholder-shown), input:focus");
  if (view !== drawn.view || (view in REFRESHED_VIEWS && stateJson !== drawn.stateJson && !isInUse)) {
    const content = await VIEWS[view](state);
    if (view !== current()) return;
    main.replaceChildren(...present(content));
    drawn = { view, stateJson };
  }
}

function signIn() {
  function enter({ value }) {
    storeToken(value.trim());
    notify("");
    draw();
  }
  const token = field("Operator's token", { type: "password", required: "" });
  const hint = faint("The token is PLIANT_OPERATOR_TOKEN. If that is not set, it is in the link that the server printed.");
  main.replaceChildren(card("Sign in", form(enter, token, html("button", { class: "primary" }, "Sign in")), hint));
  if (sessionStorage.getItem("token")) notify("That is not the operator's token.", "bad");
  drawn = {};
}

function navigate() {
  if (location.hash.startsWith("#token=")) {
    storeToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", location.pathname);
  }
  const link = (name) =>
    html("a", { href: `#${name}`, "aria-current": name === current() ? "page" : null }, name[0].toUpperCase() + name.slice(1));
  nav.replaceChildren(...Object.keys(VIEWS).map(link));
  notify("");
  draw();
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason instanceof Forbidden) signIn();
  else notify(event.reason.message, "bad");
});
addEventListener("hashchange", navigate);
addEventListener("changed", draw);
setInterval(() => drawn.view && !document.hidden && draw(), REFRESH_MS);
navigate();
