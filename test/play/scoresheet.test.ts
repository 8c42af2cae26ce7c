import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Random } from '../../env/random.js';
import { packageFile } from '../../io/package-files.js';
import { readGame, writeGame } from '../../play/notation.js';
import { scoreLines } from '../../play/scores.js';
import { Session, type Setup } from '../../play/session.js';

const PLAYERS = 'players: Ann, Bob, Cy\n';
const START = `${PLAYERS}26 Bob 4\n17 Cy 1\n`;
const standing = (text: string) =>
  scoreLines(readGame(text)).map(({ name, chips, score }) => [name, chips, score]);

describe('a typed game', () => {
  it("counts everyone's chips from the tokens", () => {
    // Ann, Bob, Cy and Ann pass the 26, and Bob passes the 17.
    expect(standing(START)).toEqual([
      ['Ann', 9, -9],
      ['Cy', 11, 6],
      ['Bob', 13, 13],
    ]);
  });

  it('reads the stored example', () => {
    expect(standing(readFileSync(packageFile('examples', 'game.txt'), 'utf8'))).toEqual([
      ['Cy', 10, 51],
      ['Bob', 15, 55],
      ['Ann', 8, 96],
    ]);
  });

  it.each([
    'Players : Ann Bob Cy\r\n\r\n  26  BOB  4 tokens\r\n# a note\r\n17 cy 1 token',
    'players: Ann;Bob;Cy\rcard;player;tokens\r26;Bob;4\r;;\r17;Cy;1;',
    `${PLAYERS}rules: Standard\nfirst: Ann\n26,\u00a0Bob, 4\n17\tCy\t1`,
  ])('reads %j the same', (text) => {
    expect(writeGame(readGame(text))).toBe(START);
  });

  it.each([
    ['', 'the players must come first'],
    ['26 Bob 4', 'line 1: the players must come first'],
    ['players: Ann, Bob', 'line 1: the game takes 3 to 7 players, not 2'],
    ['players: Ann, Bob, ann', 'two players are called "ann"'],
    [`${PLAYERS}rule: short`, 'line 2: unknown heading "rule". Did you mean "rules"?'],
    [`${PLAYERS}rules: tactcal`, 'line 2: rules is "tactcal"'],
    [`${PLAYERS}rules: {"removed": 40}`, 'line 2: rules.removed is 40'],
    [`${PLAYERS}rules: tactical\n20 Ann 0`, 'line 3: these rules leave the 20 out'],
    [`${START}${PLAYERS}`, 'line 4: "players" is given twice'],
    [`${START}rules: short`, 'line 4: "rules" must come before the first card'],
    [`${START}26 Cy 0`, 'line 4: the 26 has been taken already, by Bob'],
    [`${START}36 Cy 0`, 'line 4: there is no 36: the cards run from 3 to 35'],
    [`${START}5 Bbo 2`, 'line 4: no player is called "Bbo". The players are Ann, Bob, Cy.'],
    [`${START}5 Cy`, 'line 4: "5 Cy" should be a card, who took it and its tokens'],
    [`${START}5 Cy -3`, 'line 4: "5 Cy -3" should be'],
    [`${START}5 Bob 4`, 'line 4: with 4 tokens on the 5, the turn is with Ann. It comes to Bob with 2 or 5'],
    [
      `${START}5 Cy 30`,
      'the 5 cannot reach 30 tokens: Ann would have no chip to pass with, and must take it with 28',
    ],
    [`${START}5 2\n6 Cy 0`, 'line 5: nobody has taken the 5 yet'],
    [`${PLAYERS}rules: {"removed": 32}\n5 Ann 0\n6 Ann 0`, 'line 4: the game is over: it has 1 card'],
  ])('refuses %j with the reason', (text, reason) => {
    expect(() => readGame(text)).toThrow(reason);
  });

  it('steps back through a face-up card and then a take', () => {
    const sheet = readGame(`${START}5 2`);
    expect(writeGame(sheet.undone())).toBe(START);
    expect(writeGame(sheet.undone().undone())).toBe(`${PLAYERS}26 Bob 4\n17 1\n`);
  });

  it.each<Setup>([
    { opponents: ['easy', 'easy'], rules: 'standard', seed: 1 },
    { opponents: ['a, b', 'a; b', '#7', 'You', '12', 'EASY'], rules: 'tactical', seed: 2 },
    { opponents: ['threshold:5', 'hard+search', 'Hard+Search'], rules: { chips: 3, excluded: [4] }, seed: 3 },
  ])('carries every move of a dealt game, wherever it stops: %j', (setup) => {
    const session = new Session(setup);
    const random = new Random(1);
    do {
      session.play(session.table.forced || random.chance(0.2) ? 'take' : 'pass');
      const sheet = readGame(writeGame(session));
      expect(sheet.moves).toEqual(session.moves);
      expect(sheet.table).toEqual(session.table);
    } while (!session.game.over);
  });
});
