// The bundles' entry point. A page takes its agents from its address, and Node from its first argument.
import { analyze, Game, loadAgent, loadModelAgent } from 'nothanks-rl/agents';
import { play } from './play.ts';

const choices = globalThis.location ? decodeURIComponent(location.hash.slice(1)) : process.argv[2];

void play({ analyze, Game, loadAgent, loadModelAgent }, JSON.parse(choices)).then((games) =>
  console.log(JSON.stringify(games)),
);
