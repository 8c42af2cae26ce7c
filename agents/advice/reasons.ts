// Why a move is advised, in a player's words. The figures choose the move. A reason states what lies on the table or
// what the playouts showed, and never reads the others' chips, which the player may be meant to count.
import type { Table } from '../../env/table.js';
import { counted } from '../../input/count.js';

const FEW_CHIPS = 3;

/** The name of whoever is addressed. */
export const YOUR_NAME = 'You';

/** Which of the figures settled the move. */
export type Ground = 'forced' | 'win in hand' | 'shared win' | 'chance' | 'lost' | 'score' | 'even';

/** What an analysis found. */
interface Finding {
  readonly takes: boolean;
  readonly ground: Ground;
  /** The seat that usually takes the card after a pass, if one does. It is the mover's if the card comes back. */
  readonly taker?: number;
}

/** A player within a sentence. Every verb that follows is one that "you" and a name share, such as "would". */
interface Person {
  readonly they: string;
  readonly their: string;
}

function personOf(name: string): Person {
  return name === YOUR_NAME ? { they: 'you', their: 'your' } : { they: name, their: `${name}'s` };
}

/** The opponent who usually takes the card after a pass, and what it then adds to their score. */
interface Rival extends Person {
  readonly joins: boolean;
  readonly price: number;
}

function costOf(price: number, their: string): string {
  return price < 0
    ? `It would take ${-price} off ${their} score`
    : `It would add ${price || 'nothing'} to ${their} score`;
}

function reasonToTake(table: Table, { they, their }: Person, rival?: Rival): string | undefined {
  const { tokens, player, cardsLeft } = table;
  const added = table.addedPoints(player);
  const chips = table.chips[player];
  const otherwise = rival ? ` After a pass, ${rival.they} would usually take it.` : '';
  const pile = tokens === 1 ? 'its token' : `its ${tokens} tokens`;
  if (added < -1) return `It joins two of ${their} runs, which takes ${-added} points off.${otherwise}`;
  if (added < 0) return `It becomes the lowest card of ${their} run, which takes 1 point off.${otherwise}`;
  if (added === 0) return `It joins ${their} run, so it adds no points.${otherwise}`;
  if (added <= tokens)
    return `It adds ${counted(added, 'point')}, but ${pile} would make up for that.${otherwise}`;
  if (rival?.joins)
    return `After a pass, ${rival.they} would usually take it, and gain by it: it joins ${rival.their} run.`;
  if (cardsLeft === 0) return undefined;
  if (chips <= FEW_CHIPS) {
    const left = chips === 1 ? 'no chips' : `only ${counted(chips - 1, 'chip')}`;
    return `A pass would leave ${they} with ${left} to refuse later cards with.`;
  }
  return tokens > 0 ? `With ${pile}, ${they} could refuse more of the later cards.${otherwise}` : undefined;
}

function reasonToPass(
  table: Table,
  { they, their }: Person,
  rival?: Rival,
  comesBack = false,
): string | undefined {
  const price = table.price();
  if (comesBack) {
    const pile = counted(table.tokens + table.players, 'token');
    return `It would usually come back to ${they} with ${pile}, which makes it cheaper.`;
  }
  if (rival && rival.price > 0) {
    return `${costOf(price, their)}. After a pass, ${rival.they} would usually take it, at a cost of ${counted(rival.price, 'point')}.`;
  }
  return price > 1 ? `It would add ${price} to ${their} score, where a pass costs one chip.` : undefined;
}

/** `names` are by seat. */
export function reasonFor(
  table: Table,
  { takes, ground, taker }: Finding,
  names?: readonly string[],
): string {
  const { player, players } = table;
  const seated = (seat: number): Person =>
    personOf(names?.[seat] ?? (seat === player ? YOUR_NAME : `seat ${seat}`));
  const mover = seated(player);
  if (ground === 'forced') return 'With no chips, there is no passing.';
  if (ground === 'win in hand')
    return `Taking it ${table.cardsLeft > 0 ? 'and every card after it ' : ''}wins the ${table.totals ? 'series' : 'game'}.`;
  if (ground === 'shared win') return 'Taking it shares the win.';
  if (ground === 'score') return `It leaves ${mover.they} the lower score.`;
  if (ground === 'lost')
    return `The win is out of reach, barring luck, and this leaves ${mover.they} the lower score.`;

  let rival: Rival | undefined;
  if (taker !== undefined && taker !== player) {
    const passes = (taker - player + players) % players;
    rival = { ...seated(taker), joins: table.addedPoints(taker) <= 0, price: table.price(taker) - passes };
  }
  const fact = takes
    ? reasonToTake(table, mover, rival)
    : reasonToPass(table, mover, rival, taker === player);
  if (fact) return fact;
  const move = takes ? 'taking' : 'passing';
  const outcome = ground === 'chance' ? `${move} wins more often` : 'neither move wins clearly more often';
  return `${costOf(table.price(), mover.their)}. Played to the end, ${outcome}.`;
}
