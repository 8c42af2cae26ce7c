import progress, { type Options, SingleBar } from 'cli-progress';

/** The library's own rounding would print `14m60s`, and it gives a word for a time that it cannot yet estimate. */
export function formatTime(seconds: number, options: Options): string {
  if (!Number.isFinite(seconds)) return '?';
  const unit = seconds > 3600 ? 60 : seconds > 10 ? 5 : 1;
  return progress.Format.TimeFormat(unit * Math.round(seconds / unit), options, 1);
}

/** A bar on stderr. It changes no terminal setting that Ctrl-C would leave behind. */
export function progressBar(options: Options): SingleBar {
  return new SingleBar({ linewrap: true, formatTime, ...options });
}
