// Hooks that keep a view current, and that run what a person asks for.
import { useEffect, useRef, useState } from "../lib/vendor.js";
import { call } from "./api.js";
import { changes, sleep, waitFor } from "./status.js";

const POLL_MS = 4000;
const TYPING_MS = 150;
const REST_PER_WORK = 4; // so that one open view takes at most a fifth of the server's time
const MAX_REST_MS = 30_000;

/**
 * Requests a path again and again, and returns its latest `data`, `error` and `receivedAt`.
 * When the path changes, the earlier data stays until the new has come, so that nothing flickers.
 */
export function usePoll(path, ms = POLL_MS) {
  const [state, setState] = useState({});
  useEffect(() => {
    let isActive = true;
    async function poll() {
      if (state.data) await sleep(TYPING_MS);
      while (isActive) {
        const [seen, started] = [{ ...changes }, performance.now()];
        const found = await call(path).then(
          (data) => ({ data, receivedAt: Date.now(), error: null, path }),
          (error) => ({ error }),
        );
        if (isActive) setState((before) => ({ ...before, ...found }));
        const rest = Math.min(MAX_REST_MS, REST_PER_WORK * (performance.now() - started));
        await waitFor(rest, () => changes.outages !== seen.outages);
        await waitFor(found.error ? POLL_MS : ms, () => changes.count !== seen.count);
      }
    }
    if (path) poll();
    return () => (isActive = false);
  }, [path]);
  return { ...state, isCurrent: state.path === path };
}

/** Returns `run`, which runs one asynchronous action at a time, with `isBusy` and the last `error`. */
export function useAction() {
  const [state, setState] = useState({});
  const isRunning = useRef(false);
  async function run(action) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error });
    } finally {
      isRunning.current = false;
    }
  }
  return { ...state, run };
}

/**
 * Returns every item that the list has had, as { key, item, isGone }, in the order first seen.
 * No item ever takes another's place, so a click cannot land on one that the person has not read.
 */
export function useStableList(items, keyOf) {
  const known = useRef(new Map()).current;
  const current = new Map(items?.map((item) => [keyOf(item), item]));
  current.forEach((item, key) => known.set(key, item));
  return [...known].map(([key, item]) => ({ key, item, isGone: !current.has(key) }));
}

/** Returns an item as it was when the pointer or the focus entered the element with `ref`. */
export function useHeldItem(item) {
  const [ref, held] = [useRef(), useRef(item)];
  const [, redraw] = useState();
  if (!ref.current?.matches(":hover, :focus-within")) held.current = item;
  const replace = (newer) => redraw((held.current = newer));
  return [held.current, ref, replace];
}
