import type { RunningServer } from '../serve/server.js';
import { say, shellWord } from './print.js';

const WINDOWS = process.platform === 'win32';

/** Tells where a new server is, and gives a command that gets a move from it. */
export function printWelcome({ url, defaultAgent, examplePosition, secured }: RunningServer): void {
  const body = JSON.stringify({ position: examplePosition });
  const curl = [
    `curl ${shellWord(`${url}/v1/act`)}`,
    // The variable's name, so that the token stays out of logs and screenshots.
    ...(secured ? [`-H "Authorization: Bearer ${WINDOWS ? '%NOTHANKS_TOKEN%' : '$NOTHANKS_TOKEN'}"`] : []),
    `-d ${shellWord(WINDOWS ? body.replaceAll('"', '\\"') : body)}`,
  ];
  say(`Serving at ${url}`, `Open that address to play, or ask ${defaultAgent} for a move:`);
  say('', `  ${curl.join(' ')}`, '');
}
