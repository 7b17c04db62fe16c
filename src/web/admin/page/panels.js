// The lists that only inform: script errors, recordings and checksums.

import { downloadLink } from "./api.js";
import { $, countOf, make, mark, size, sync, write } from "./dom.js";

const MOST_ROWS = 200;

export function showScriptErrors(errors) {
  $("script-errors").hidden = errors.length === 0;
  sync($("script-error-list"), errors, (error) => JSON.stringify(error), (error) => {
    const node = make("li", "",
      make("code", "", make("b", "", `${error.file}:${error.line}:`), ` ${error.message}`),
      error.is_switched_off ? make("span", "pill", "Switched off") : "",
      make("span", "quiet", `first in match ${error.match}`));
    return { node };
  });
}

export function showRecordings(all, { recording: isRecording, faults }) {
  const why = faults.recording ? "Recordings cannot be written." : "Start the server with --record DIR to record matches.";
  const empty = isRecording ? "Nothing is recorded yet." : why;
  const shown = all.slice(0, MOST_ROWS);
  mark($("recordings"), { empty });
  write($("recording-count"), countOf(shown.length, all.length));
  sync($("recordings"), shown, (file) => file.name, ({ name }) => {
    const link = Object.assign(make("a", "grow", `↓\u00a0${name}`), { download: name });
    const bytes = make("span", "quiet");
    const update = (file) => {
      link.href = downloadLink(name);
      write(bytes, size(file.bytes));
    };
    return { node: make("li", "", link, bytes), update };
  });
}

export function showChecksums(files) {
  sync($("checksums"), Object.entries(files), ([file]) => file, ([file]) => {
    const values = make("code", "seen");
    const update = ([, seen]) => {
      write(values, seen.map(({ checksum, count }) => `${checksum} (${count}×)`).join("\n"));
      values.classList.toggle("poor", seen.length > 1);
    };
    const name = Object.assign(make("span", "grow clip", file), { title: file });
    return { node: make("li", "", name, values), update };
  });
}
