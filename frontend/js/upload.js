// The upload page: opens a batch, announces its files, sends them one a request, and closes it.

import { onFiles } from "./dropzone.js";

const AT_ONCE = 3;
// Well within a request's limits, however long they are.
const PATHS_A_CALL = 1000;
const RETRY_DELAYS_MS = [1000, 3000, 10000];

const form = document.getElementById("upload");
const zone = form.querySelector("[data-dropzone]");
const panel = form.querySelector("[data-progress]");
const problem = form.querySelector("[data-problem]");
const cancelButton = panel.querySelector("[data-cancel]");
const collator = new Intl.Collator("en", { numeric: true });
let lastEntries = [];
let sending;

class Refusal extends Error {}

// fetch() cannot report how much of a request has gone.
function send(method, url, fields, { signal, onProgress } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    signal?.addEventListener("abort", abort);
    request.onloadend = () => signal?.removeEventListener("abort", abort);
    request.onabort = () => reject(signal?.reason ?? new Error("The sending was stopped."));
    request.open(method, url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", form.elements.csrfmiddlewaretoken.value);
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error("The connection to the server was lost."));
    request.onload = () => {
      if (request.status < 300) return resolve(request.response);
      if (request.status === 401) return reject(new Refusal("You have been logged out. Reload this page and log in."));
      const reason = Object.values(request.response ?? {}).flat().join(" ");
      reject(reason ? new Refusal(reason) : new Error(`The server answered with error ${request.status}.`));
    };
    const body = new FormData();
    for (const [name, value] of Object.entries(fields ?? {})) {
      for (const one of [value].flat()) body.append(name, one);
    }
    request.send(fields && body);
  });
}

function pause(delayMs, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, delayMs);
    signal.addEventListener("abort", resolve, { once: true });
  });
}

// Tries again while the connection is down, until the upload is cancelled.
async function call(method, url, fields, onProgress) {
  const { signal } = sending;
  const request = [method, url, fields, { signal, onProgress }];
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await send(...request);
    } catch (error) {
      if (error instanceof Refusal || signal.aborted) throw error;
      await pause(delay, signal);
    }
  }
  return send(...request);
}

function batchName(entries) {
  const tops = [...new Set(entries.map((entry) => entry.path.split("/")[0]))];
  return tops.length === 1 ? tops[0] : `${tops[0]} and ${(tops.length - 1).toLocaleString("en")} more`;
}

async function announce(batch, entries) {
  for (let start = 0; start < entries.length; start += PATHS_A_CALL) {
    const paths = entries.slice(start, start + PATHS_A_CALL).map((entry) => entry.path);
    const more = start + PATHS_A_CALL < entries.length;
    await call("POST", `${form.dataset.api}uploads/${batch.id}/expect/`, { paths, more });
  }
}

async function alreadyReceived(batch) {
  const received = new Set();
  for (let url = `${form.dataset.api}files/?upload=${batch.id}&page_size=1000`; url; ) {
    const page = await call("GET", url);
    for (const file of page.results) received.add(`${file.stamp}/${file.path}`);
    url = page.next;
  }
  return received;
}

async function sendFile(batch, received, { path, read }, onProgress) {
  const refuse = (reason) => call("POST", `${form.dataset.api}uploads/${batch.id}/unsent/`, { path, reason });
  let file;
  try {
    file = await read();
    await file.slice(0, 1).arrayBuffer();
  } catch {
    return refuse("The browser could not read this. Check that it exists and is not locked.");
  }
  if (file.size > Number(form.dataset.maxBytes)) return refuse(`This file is larger than ${form.dataset.maxBytes / 2 ** 30} GB. Split it.`);
  const stamp = `${file.size}:${file.lastModified}`;
  // The server composes the accents that macOS spells in two parts.
  if (received.has(`${stamp}/${path.normalize()}`)) return;
  await call("POST", `${form.dataset.api}files/`, { upload: batch.id, path, stamp, file }, onProgress);
}

// Gives the batch once it is closed or cancelled.
async function sendOrCancel(entries) {
  const fields = { name: batchName(entries), volumes: form.elements.volumes.value };
  // Never broken off, since only its answer says which run there is to cancel.
  const batch = await send("POST", `${form.dataset.api}uploads/`, fields).catch(() => call("POST", `${form.dataset.api}uploads/`, fields));
  try {
    await sendAll(batch, entries);
  } catch (error) {
    if (!sending.signal.aborted) throw error;
    await send("POST", `${form.dataset.api}runs/${batch.run}/cancel/`).catch((failure) => {
      // A run that has just ended refuses, and its page says how it ended.
      if (!(failure instanceof Refusal)) throw failure;
    });
  }
  return batch;
}

async function sendAll(batch, entries) {
  await announce(batch, entries);
  const received = await alreadyReceived(batch);
  const waiting = entries.toReversed();
  const underWay = Array(AT_ONCE).fill(0);
  let sent = 0;

  async function keepSending(lane) {
    for (let entry; (entry = waiting.pop()); ) {
      await sendFile(batch, received, entry, (share) => {
        underWay[lane] = share;
        showProgress(sent, underWay, entries.length);
      }).catch((error) => {
        waiting.length = 0;
        throw error;
      });
      underWay[lane] = 0;
      showProgress(++sent, underWay, entries.length);
    }
  }

  const lanes = await Promise.allSettled(underWay.map((_, lane) => keepSending(lane)));
  const failed = lanes.find((lane) => lane.status === "rejected");
  if (failed) throw failed.reason;
  await call("POST", `${form.dataset.api}uploads/${batch.id}/close/`);
}

function showProgress(sent, underWay, total) {
  panel.querySelector("progress").value = underWay.reduce((sum, share) => sum + share, sent) / total;
  panel.querySelector("[data-sent]").textContent =
    `${sent.toLocaleString("en")} of ${total.toLocaleString("en")} sent. Keep this page open until all have gone.`;
}

function showProblem(text) {
  problem.querySelector("span").textContent = text;
  problem.querySelector("button").hidden = !lastEntries.length;
  problem.hidden = false;
}

function warnBeforeLeaving(event) {
  event.preventDefault();
}

async function upload(entries) {
  lastEntries = entries.sort((a, b) => collator.compare(a.path, b.path));
  if (!entries.length) return showProblem("There are no files in what you dropped.");
  zone.hidden = problem.hidden = true;
  panel.hidden = cancelButton.disabled = false;
  // Not the button, which a second press of the key that chose the files would set off.
  panel.querySelector("h2").focus();
  sending = new AbortController();
  showProgress(0, [], entries.length);
  window.addEventListener("beforeunload", warnBeforeLeaving);
  const batch = await sendOrCancel(entries).catch((error) => showProblem(`${error.message} What was sent is kept.`));
  window.removeEventListener("beforeunload", warnBeforeLeaving);
  zone.hidden = false;
  panel.hidden = true;
  if (batch) location.assign(batch.url);
}

onFiles(zone, upload);
cancelButton.addEventListener("click", () => {
  cancelButton.disabled = true;
  sending.abort(new Error("The sending was stopped."));
});
problem.querySelector("button").addEventListener("click", () => upload(lastEntries));
