// The small app that the tests bundle. It takes the library as an argument, so that the same code also runs unbundled.
import type * as Agents from '../../../agents/index.js';

type Library = Pick<typeof Agents, 'analyze' | 'Game' | 'loadAgent' | 'loadModelAgent'>;

/** An agent by name, or a model's address to load it from: directly, or by way of its bytes. */
export type Choice = string | { url: string } | { json: string; weights: string };

async function load({ loadAgent, loadModelAgent }: Library, choice: Choice) {
  if (typeof choice === 'string') return loadAgent(choice);
  if ('url' in choice) return loadModelAgent(choice.url);
  const bytes = async (url: string) => (await fetch(url)).arrayBuffer();
  return loadModelAgent({ json: await bytes(choice.json), weights: await bytes(choice.weights) });
}

/** Has each agent play every seat of one game, and analyses that game's first and last positions. */
export async function play(library: Library, choices: Choice[]) {
  const games = [];
  for (const choice of choices) {
    const agent = await load(library, choice);
    const game = library.Game.deal({ seed: 11 });
    const [positions, decisions] = [[] as Agents.Position[], [] as Agents.Decision[]];
    while (!game.over) {
      positions.push(game.position());
      decisions.push(agent.decide(game.position(), { temperature: 1, seed: decisions.length }));
      game.play(decisions.at(-1)!.action);
    }
    const analyses = [positions[0], positions.at(-1)].map((position) => library.analyze(position, { agent }));
    games.push({ decisions, analyses, scores: game.scores() });
  }
  return games;
}
