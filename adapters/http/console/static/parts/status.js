// The state of the deployment, which is polled for all views, and how old it is.
import { signal } from "../lib/vendor.js";
import { call, isSignedIn } from "./api.js";

const POLL_MS = 1500;
const STALE_AFTER_MS = 6000;
const TICK_MS = 100;

/** The last response of /v1/status, with the browser's time of its arrival in `receivedAt`. */
export const status = signal();
/** Why the last request for it failed. */
export const linkError = signal();
export const isStale = signal(false);
/** The browser's time, updated each second. */
export const clock = signal(Date.now());

/** Counts what should make a view reload at once: releases, decisions, and the end of an outage. */
export const changes = { count: 0, outages: 0 };

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Waits until `isDue` or `ms` have passed, and for as long as the page is hidden. */
export async function waitFor(ms, isDue) {
  const end = performance.now() + ms;
  do await sleep(TICK_MS);
  while (document.hidden || (performance.now() < end && !isDue()));
}

export const announceChange = () => changes.count++;

/** Returns the seconds since a time of the server, whatever the browser's clock says. */
export const secondsSince = (time) =>
  Math.max(0, Date.parse(status.value.time) - Date.parse(time) + clock.value - status.value.receivedAt) / 1000;

export async function followStatus() {
  const openedAt = Date.now();
  setInterval(() => {
    clock.value = Date.now();
    if (clock.value - (status.value?.receivedAt ?? openedAt) > STALE_AFTER_MS) isStale.value = true;
  }, 1000);
  for (;;) {
    const wasSignedIn = isSignedIn.value;
    const seen = changes.count;
    if (wasSignedIn) await update();
    await waitFor(POLL_MS, () => changes.count !== seen || isSignedIn.value !== wasSignedIn);
  }
}

const summary = ({ live, is_paused, held, trial, latest } = {}) => JSON.stringify([live, is_paused, held, trial?.phase, latest]);

async function update() {
  try {
    const found = await call("status");
    if (isStale.value) changes.outages++;
    if (isStale.value || (status.value && summary(found) !== summary(status.value))) announceChange();
    status.value = { ...found, receivedAt: Date.now() };
    linkError.value = null;
    isStale.value = false;
  } catch (error) {
    linkError.value = error;
    isStale.value = isSignedIn.value;
  }
}
