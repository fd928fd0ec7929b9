// The entry point: navigation, signing in, and the frame around the current view.
import { html, render, signal } from "./lib/vendor.js";
import { isSignedIn, storeToken, token } from "./parts/api.js";
import { Notice } from "./parts/decisions.js";
import { Card, Dialogs, dialog, Faint, TextForm } from "./parts/elements.js";
import { keepFocus } from "./parts/focus.js";
import { Alerts, StatusBar } from "./parts/header.js";
import { followStatus, isStale, status } from "./parts/status.js";
import { Chat } from "./views/chat.js";
import { Checks } from "./views/checks.js";
import { Entity } from "./views/entity.js";
import { Failures } from "./views/failures.js";
import { History } from "./views/history.js";
import { Overview } from "./views/overview.js";
import { Proposals } from "./views/proposals.js";
import { Review } from "./views/review.js";
import { Schema } from "./views/schema.js";
import { Tasks } from "./views/tasks.js";
import { Versions } from "./views/versions.js";

const VIEWS = { Overview, Chat, Schema, Entity, Versions, Tasks, Failures, Review, Checks, Proposals, History };

const route = signal();

/** Reads an address such as #entity?id=m1, or takes the token out of the server's link. */
function navigate() {
  if (location.hash.startsWith("#token=")) {
    storeToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", location.pathname);
  }
  const [path, query] = location.hash.slice(1).split("?");
  const view = Object.keys(VIEWS).find((name) => name.toLowerCase() === path) ?? "Overview";
  route.value = { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
  dialog.value = null;
}

const SignIn = () => html`
  <${Card} title="Sign in">
    <${TextForm} label="Operator's token" type="password" action="Sign in" onSubmit=${(text) => storeToken(text.trim())} />
    ${token() && html`<p class="problem" role="alert">That is not the operator's token.</p>`}
    <${Faint}>The token is PLIANT_OPERATOR_TOKEN. If that is not set, it is in the link that the server printed.<//>
  <//>
`;

function App() {
  const { view, parameters } = route.value;
  const link = (name) => html`<a href="#${name.toLowerCase()}" aria-current=${name === view ? "page" : null}>${name}</a>`;
  const skip = () => document.querySelector("main").focus();
  const content = status.value ? html`<${VIEWS[view]} ...${{ parameters }} />` : html`<${Faint}>Loading…<//>`;
  return html`
    <header class=${isStale.value ? "stale" : null}>
      <button type="button" class="skip" onClick=${skip}>Skip to the content</button>
      <h1><img src="icon.svg" alt="" /> Pliant</h1>
      <nav aria-label="Views">${Object.keys(VIEWS).map(link)}</nav>
      ${isSignedIn.value && status.value && html`<${StatusBar} />`}
    </header>
    ${isSignedIn.value && html`<${Alerts} />`}
    <main tabindex="-1" class=${isStale.value && isSignedIn.value ? "stale" : null}>
      ${isSignedIn.value ? content : html`<${SignIn} />`}
    </main>
    <${Notice} />
    <${Dialogs} />
  `;
}

addEventListener("hashchange", navigate);
navigate();
followStatus();
keepFocus();
render(html`<${App} />`, document.body);
