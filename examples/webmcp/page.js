// Files and models can say anything, so what comes from vtcode is only ever set as text.
import { Client } from "./client.js";

let client;
let paths = [];
// files holds the open file and each that has an edit, by path: the digest and text
// that were read, the draft, and whether the file has since changed on disk.
const files = new Map();
let openPath;
// proposal is set only while it is exactly the drafts.
let proposal;
const applied = [];
let runningCheck;
// turns holds the list item of each prompt that waits or runs. ended has the others,
// since a turn's last event can come before the answer that names it.
const turns = new Map();
const ended = new Set();

const $ = id => document.getElementById(id);
const element = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });
const say = text => $("status").textContent = text;
// An error stays until the user does something else.
const fail = error => $("error").textContent = error.message;
const edited = file => file.draft !== file.text;
const drafts = () => [...files].filter(([, file]) => edited(file));

function on(target, type, action) {
  target.addEventListener(type, event => {
    event.preventDefault();
    $("error").textContent = "";
    action().catch(fail).finally(render);
  });
}

function render() {
  const file = files.get(openPath);
  $("path").textContent = file ? openPath + (file.outdated ? " (changed on disk since you began to edit)" : "") : "No file is open";
  if ($("content").value !== (file?.draft ?? "")) $("content").value = file?.draft ?? "";
  $("content").disabled = !file;
  $("discard").disabled = !file || !edited(file);
  $("propose").disabled = drafts().length === 0;
  $("apply").disabled = !proposal;
  $("revert").disabled = applied.length === 0;
  $("check").disabled = Boolean(runningCheck);
  $("stop").disabled = !runningCheck;
  for (const [path, held] of files) {
    const option = $("files").options[paths.indexOf(path)];
    if (option) option.text = path + (edited(held) ? " (edited)" : "");
  }
}

function setProposal(proposed) {
  proposal = proposed;
  $("diff").replaceChildren();
  for (const line of proposed?.diff.split("\n") ?? []) {
    $("diff").append(element("div", line, { "+": "added", "-": "removed" }[line[0]]));
  }
}

async function read(path) {
  const { content, digest } = await client.request("workspace.read_file", { path });
  const text = content.replace(/\r\n?/g, "\n"); // as a textarea has it; vtcode keeps the file's own endings
  return { digest, text, draft: text };
}

// refresh reads the files again. A draft gives way only if it has been handed over.
async function refresh() {
  ({ files: paths } = await client.request("workspace.list_files"));
  $("files").replaceChildren();
  for (const path of paths) $("files").add(new Option(path, path, false, path === openPath));
  for (const [path, file] of [...files]) {
    const now = await read(path).catch(error => {
      if (error.code !== "not_found") throw error;
    });
    if (now?.digest === file.digest || files.get(path) !== file) continue;
    if (edited(file)) setProposal();
    if (edited(file) && file.draft !== file.handedOver && file.draft !== now?.text) file.outdated = true;
    else if (now) files.set(path, now);
    else files.delete(path);
  }
  render();
}

// handOver makes a request with the proposal, if there is one. Its drafts then give
// way to what becomes of their files, which a turn may change before the answer comes.
async function handOver(type, fields) {
  const handed = proposal ? drafts() : [];
  for (const [, file] of handed) file.handedOver = file.draft;
  try {
    const answer = await client.request(type, { ...fields, proposal_id: proposal?.proposal_id });
    setProposal();
    return answer;
  } catch (error) {
    for (const [, file] of handed) file.handedOver = undefined;
    throw error;
  }
}

function showEvent({ event, turn_id }) {
  const { type, item, error, message, reason } = event;
  if (item?.type === "harness" && !item.event.startsWith("verification_") || item?.stage === "diagnosis") return;
  const detail = item?.text ?? item?.command ?? item?.changes?.map(change => change.path).join(", ") ??
    item?.tool_name ?? item?.message ?? error?.message ?? message ?? reason;
  const exit = item?.exit_code ? `exit ${item.exit_code}` : "";
  const failed = error || item?.status === "failed";
  const row = [[type, item?.type, detail, exit].filter(Boolean).join("  "), item?.aggregated_output].filter(Boolean).join("\n");
  $("events").append(element("li", row, failed ? "failed" : ""));
  $("events").scrollTop = $("events").scrollHeight;

  if (type === "permission.requested") say("vtcode is waiting for an approval in the terminal.");
  if (type === "permission.resolved") say("The approval has been answered.");
  if (type === "turn.failed") fail(new Error(`The turn did not complete: ${error.message}`));
  if (type === "turn.completed" || type === "turn.failed") {
    endTurn(turn_id);
    say("The turn has ended.");
    refresh().catch(fail);
  }
}

function addTurn(id, prompt) {
  if (ended.has(id)) return;
  const item = element("li", prompt);
  on(item.appendChild(element("button", "Cancel")), "click", async () => {
    endTurn(id);
    await client.request("cancel", { target_id: id });
  });
  turns.set(id, $("turns").appendChild(item));
}

function endTurn(id) {
  ended.add(id);
  turns.get(id)?.remove();
  turns.delete(id);
}

const handlers = {
  event: showEvent,
  lost(reason) {
    $("workspace").disabled = true;
    say("Not paired.");
    fail(new Error(reason));
  },
  resumed(missedEvents) {
    if (missedEvents) $("events").append(element("li", "Some events were missed."));
    $("workspace").disabled = false;
    say("Paired again.");
    refresh().catch(fail);
  },
};

$("origin").textContent = location.origin;

on($("pairing"), "submit", async () => {
  // The pairing in use ends only once the new one has worked.
  const paired = await Client.pair($("url").value.trim(), $("code").value, handlers);
  client?.close();
  client = paired;
  $("code").value = "";
  applied.length = 0;
  for (const id of turns.keys()) endTurn(id);
  setProposal();

  const status = await client.request("status");
  $("session").hidden = !status.turns_available;
  $("applying").hidden = $("checks").hidden = !status.actions_available;
  $("workspace").disabled = false;
  await refresh();
  say(status.turns_available || status.actions_available ? "Paired." : "Paired. To apply edits and run checks, start the server with --full-auto.");
});

on($("files"), "change", async () => {
  const path = $("files").value;
  if (!files.has(path)) files.set(path, await read(path));
  if (path !== $("files").value) return; // another was chosen meanwhile
  openPath = path;
  for (const [other, file] of files) {
    if (other !== path && !edited(file)) files.delete(other);
  }
});

on($("content"), "input", async () => {
  files.get(openPath).draft = $("content").value;
  setProposal();
});

on($("discard"), "click", async () => {
  const file = files.get(openPath);
  file.draft = file.text;
  setProposal();
  await refresh();
});

on($("propose"), "click", async () => {
  const changes = () => drafts().map(([path, file]) => ({ path, base_digest: file.digest, content: file.draft }));
  const sent = changes();
  const proposed = await client.request("patch.propose", { changes: sent });
  if (JSON.stringify(sent) !== JSON.stringify(changes())) return; // edited meanwhile
  setProposal(proposed);
  say("Proposed. No file has changed.");
});

on($("apply"), "click", async () => {
  applied.push((await handOver("patch.apply")).change_id);
  await refresh();
  say("Applied.");
});

on($("revert"), "click", async () => {
  await client.request("patch.revert", { change_id: applied.at(-1) });
  applied.pop();
  await refresh();
  say("Reverted.");
});

on($("checking"), "submit", async () => {
  $("output").textContent = "";
  runningCheck = client.request("checks.run", { command: $("command").value });
  render();
  say("The check is running.");
  try {
    const { exit_code, output } = await runningCheck;
    $("output").textContent = output;
    $("output").scrollTop = $("output").scrollHeight;
    say(exit_code === 0 ? "The check passed." : `The check failed with exit code ${exit_code}.`);
  } catch (error) {
    say("The check did not finish.");
    if (error.code !== "cancelled") throw error;
  } finally {
    runningCheck = undefined;
    render();
  }
  await refresh();
});

on($("stop"), "click", () => client.request("cancel", { target_id: runningCheck.id }));

on($("asking"), "submit", async () => {
  const prompt = $("prompt").value;
  say("The turn is being asked for.");
  addTurn((await handOver("turn.request", { prompt })).turn_id, prompt);
  $("prompt").value = "";
});
