import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { positionOf } from '../../env/position.js';
import { Random } from '../../env/random.js';
import { packageFile } from '../../io/package-files.js';
import { readGame, writeGame } from '../../play/notation.js';
import { scoreLines } from '../../play/review.js';
import { nameKey, Scoresheet } from '../../play/scoresheet.js';
import { hasNext, Session, type Setup } from '../../play/session.js';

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
    'Game night, 12 March,,\n"players: Ann, Bob, Cy",,a remark\nrules: standard,,\nCard,Taken by,Chips\n26,"Bob",4\n17,Cy,1',
    '12 March 2024\nFirst game: Leeds\n"Players","Ann","Bob","Cy"\n"Karte","Wer","Chips",""\n"26"," Bob ","4",""\n"17","Cy","1",""',
    'sep=;\n;;;\n;Players;"Ann, Bob, Cy";\n;Card:;Who:;Tokens:\n;26;Bob;4\n;Card:;Who:;Tokens:\n;17;Cy;1.0',
    `${PLAYERS}Card #,Who,# tokens\n26,Bob,4,ouch\n"# a note, quoted",,\n17,Cy,1,`,
    `${PLAYERS}Card,Who,Tokens,Score\n26,Bob,4,12\n17,Cy,1,6`,
    'Players Ann, Bob and Cy # clockwise, from "Ann\n26 Bob 4 # 5 Cy 0\n17 Cy 1 (a slip)',
    'players - Ann, Bob, and Cy\n26 Bob 4 chips - ouch // twice\n17: Cy 1',
    'players: Ann Bob & Cy\n26 “Bob” 4\n17\t\tCy\t\t1',
    'Players：Ann，Bob、Cy\n２６，Bob，４\n17；Cy；1',
    'Players of the month,,,\nDate,5/1/2027,,\nPlayers,3,,\nPlayers,Ann,Bob,Cy\nCard,Player,Chips,\n26,Bob,4,\n17,Cy,1,\nTotals,,5,',
    `Ann's birthday: 3 players, standard rules\nAnn vs Bob vs Cy\n${PLAYERS}5 January 2027\n-----\n26 Bob 4\n17 Cy 1\nScores: Cy 6, Bob 13`,
    `Players' night\n${PLAYERS}Date: 5 January\n26,Bob,4,#N/A\n17 Cy 1 #ouch\n#Bob went home\n## 5 Cy 0`,
    'players: "Ann", "Bob" and "Cy"\n26 Bob 4\n17 Cy 1',
    `First game\nAgents wanted\nSeries 2 final\nFirst ann\n${START}`,
    'players: “Ann” “Bob” & Cy\n26 Bob 4\n17 Cy 1',
    'players: Ann, Bob, and "Cy"\n26 Bob 4\n17 Cy 1',
    `\`\`\`csv\nFirst,Ann\nRules standard\n${START}\`\`\``,
  ])('reads %j the same', (text) => {
    expect(writeGame(readGame(text))).toBe(START);
  });

  it.each([
    ['players: Ann, Bob, Cy and Di\n26 Ann 0', ['Ann', 'Bob', 'Cy', 'Di']],
    ['players: Ann, Bob, Cy and Di\n26 Cy and Di 0', ['Ann', 'Bob', 'Cy and Di']],
    ['players: Ann, "Bob and Cy", Di', ['Ann', 'Bob and Cy', 'Di']],
    ['players: "Lee, Jr.", Bob, Cy\n26 Lee, Jr. 0\n27,"Lee, Jr.",0', ['Lee, Jr.', 'Bob', 'Cy']],
    ["players: Ann #1, Ann #2, O'Bob\n26 O’Bob 4 # ouch", ['Ann #1', 'Ann #2', "O'Bob"]],
  ])('seats the players of %j', (text, names) => {
    expect(readGame(text).names).toEqual(names);
  });

  it.each([
    'chips: 12',
    'Starting chips,12',
    'We had 12 tokens each',
    'removed = 5',
    '{"maxCard":30}',
    'Tactical game',
    'House rules',
    'Cy goes first',
    'Dealer: Cy',
    'The youngest starts',
    '#N/A,Bob,3',
    '#REF!,#REF!,#REF!',
    '#WERT!;;',
    '#1 5 Cy 0',
    '2) 5 Cy 0',
    '?,Cy,0',
    '5-Cy-0',
    'Cy took the five',
  ])('refuses %j with its line, wherever it stands', (line) => {
    const lines = START.trim().split('\n');
    for (let at = 0; at <= lines.length; at++)
      expect(() => readGame(lines.toSpliced(at, 0, line).join('\n'))).toThrow(`line ${at + 1}: `);
  });

  it('tells a face-up card from a taken one where the players have numbers', () => {
    const entries = (line: string) => readGame(`players: 1,2,3\n${line}`).entries;
    expect(entries('17,2,0')).toEqual([{ card: 17, taker: 1, tokens: 0 }]);
    for (const line of ['17,,2', '17 2']) expect(entries(line)).toEqual([{ card: 17, tokens: 2 }]);
    expect(() => entries('17,2,')).toThrow('line 2: the cell for the tokens is empty');
  });

  it('takes only those seats for agents that it says are', () => {
    const players = 'players: random, easy 1, easy 2, champion\n';
    expect(readGame(players).agents).toEqual([null, null, null, null]);
    expect(readGame(`${players}agents: easy 2, Random`).agents).toEqual(['random', null, 'easy', null]);
  });

  it('renames a player on every card when only the first line of a correction does', () => {
    const corrected = (players: string) =>
      writeGame(readGame(START.replace(PLAYERS, players), ['Ann', 'Bob', 'Cy']));
    expect(corrected('players: Ann, Rob, Si\n')).toBe('players: Ann, Rob, Si\n26 Rob 4\n17 Si 1\n');
    expect(corrected('players: Bob, Cy, Ann\n')).toBe('players: Bob, Cy, Ann\n26 Bob 4\n17 Cy 1\n');
  });

  it.each([
    [START, `${START.replaceAll('Bob', 'Rob')}5 Cy 0\n6 Cy 0`, true],
    [PLAYERS, START, true],
    [`${PLAYERS}26 1`, START, true],
    [`${PLAYERS}26 7`, START, false],
    [START, START.replace('26', '25'), false],
    [START, START.replace('Cy 1', 'Cy 4'), false],
    [`${START}5 Cy 0`, START, false],
    [`${START}5 0`, START, false],
    [START, 'players: Bob, Ann, Cy\n26 Ann 4\n17 Cy 1', false],
  ])('%j is kept whole by %j: %s', (before, after, isKept) => {
    expect(readGame(before).isKeptBy(readGame(after))).toBe(isKept);
  });

  it('carries any names', () => {
    const part = fc.constantFrom(
      'Ann',
      'and',
      '&',
      '7',
      '#',
      '"',
      ',',
      ';',
      '，',
      ' ',
      ' ',
      '//',
      '-',
      ':',
      'first',
    );
    const name = fc
      .array(part, { minLength: 1, maxLength: 5 })
      .map((parts) => parts.join('').replace(/ +/g, ' ').trim());
    const table = fc.uniqueArray(
      name.filter((one) => nameKey(one) !== ''),
      { minLength: 3, maxLength: 4, selector: nameKey },
    );
    const property = fc.property(table, fc.nat(3), (names, cards) => {
      const entries = [0, 1, 2].slice(0, cards).map((taker) => ({ card: 5 + taker, tokens: 1, taker }));
      const sheet = new Scoresheet({ names, rules: 'short', first: names.length - 1 }, entries);
      expect(readGame(writeGame(sheet))).toMatchObject({ entries, seating: sheet.seating });
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it.each([
    ['', 'the players must come first'],
    ['26 Bob 4', 'line 1: the players must come first'],
    ['players: Ann, Bob', 'line 1: the game takes 3 to 7 players, not 2'],
    ['players: Ann, Bob, ann', 'two players are called "ann"'],
    [`${PLAYERS}rule: short`, 'line 2: unknown setting "rule". Did you mean "rules"?'],
    [`${PLAYERS}rules: tactcal`, 'line 2: rules is "tactcal"'],
    [`${PLAYERS}rules: {"removed": 40}`, 'line 2: rules.removed is 40'],
    [`${PLAYERS}rules: tactical\n20 Ann 0`, 'line 3: these rules leave the 20 out'],
    [`${START}${PLAYERS}`, 'line 4: "players" is given twice'],
    [`${START}rules: short`, 'line 4: "rules" must come before the first card'],
    [`${START}26 Cy 0`, 'line 4: the 26 has been taken already, by Bob'],
    [`${START}36 Cy 0`, 'line 4: there is no 36: the cards run from 3 to 35'],
    [`${START}5 Bbo 2`, 'line 4: no player is called "Bbo". The players are Ann, Bob, Cy.'],
    [`${START}5 Cy`, 'line 4: "5 Cy" should be a card, who took it and its tokens'],
    [`${START}5,Cy,`, 'line 4: the cell for the tokens is empty'],
    [`${START}5 Cy 0 3`, 'line 4: "5 Cy 0 3" should be'],
    [`${START}5,0,Cy`, 'line 4: "5,0,Cy" should be'],
    [`${START}5 Cy 0 then 6 Cy 0`, 'line 4: "5 Cy 0 then 6 Cy 0" holds two cards'],
    [`${START}and so on`, 'line 4: "and so on" should be'],
    [`${PLAYERS}tactical`, 'line 2: "tactical" may change the rules'],
    [`${PLAYERS}Tokens,Who,Card\n4,Bob,26`, 'line 2: the columns must be in this order'],
    [`rule: short\n${PLAYERS}`, 'line 1: unknown setting "rule"'],
    [`26 Bob 4\n${PLAYERS}`, 'line 1: the players must come first'],
    ['players: Ann and Bob, Cy, Di', 'line 1: "Ann and Bob" may be one player or two'],
    ['players: "Ann, Bob, Cy\n26 Bob 4"', 'has a quotation mark that is not closed'],
    [`${START}5,#N/A,0`, 'line 4: no player is called "#N/A"'],
    [`${START}5,Cy,#N/A`, 'line 4: "5,Cy,#N/A" should be'],
    [`${START},,5`, 'line 4: the cell for the card is empty'],
    [`${PLAYERS}rules: short, with 12 chips`, 'line 2: "with 12 chips" may change the rules'],
    [`players: Di, Ed, Flo\n${START}`, 'line 2: "players" is given twice'],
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
    { opponents: ['easy', 'easy'], rules: 'standard', seed: 1, series: 1 },
    { opponents: ['a, b', 'a; b', '#7', 'You', '12', 'EASY'], rules: 'tactical', seed: 2, series: 1 },
    {
      opponents: ['threshold:5', 'hard+search', 'Hard+Search'],
      rules: { chips: 3, excluded: [4], removed: 26 },
      seed: 3,
      series: 3,
    },
  ])('carries every move of a dealt game or series, wherever it stops: %j', (setup) => {
    const session = new Session(setup);
    const random = new Random(1);
    do {
      if (hasNext(session)) session.next();
      else session.play(session.table.forced || random.chance(0.2) ? 'take' : 'pass');
      const sheet = readGame(writeGame(session));
      expect(sheet.moves).toEqual(session.moves);
      expect(positionOf(sheet.table)).toEqual(session.game.position());
      expect(sheet.agents.map(Boolean)).toEqual(session.agents.map(Boolean));
    } while (!session.game.over || hasNext(session));
  });
});

describe('a typed series', () => {
  const HEAD = `${PLAYERS}rules: {"removed":31}\nseries: 2\n`;
  const FIRST = 'game 1\n5 Bob 1\n9 Cy 1\n';
  const SERIES = `${HEAD}${FIRST}game 2\n7 Bob 0\n`;

  it('starts its last game with the totals', () => {
    expect(positionOf(readGame(SERIES).table).totals).toEqual([-10, -6, -3]);
  });

  it.each([
    SERIES.replace('game 1\n', ''),
    `Series: the autumn league\n${SERIES.replace('series: 2', 'Series,2 games')}`,
    `${HEAD}Game #1,,\nCard,Who,Tokens\n5,Bob,1\n9,Cy,1\nTotal,,2\nGame: 2,5 January 2027\nCard,Who,Tokens\n7,Bob,0`,
  ])('reads %j the same', (text) => {
    expect(writeGame(readGame(text))).toBe(SERIES);
  });

  it('moves the first player round, unless it is told otherwise', () => {
    const starter = (text: string) => readGame(`${HEAD}${FIRST}game 2\n${text}`).seating.first;
    expect(['', 'first: Ann', '7 Cy 0'].map(starter)).toEqual([1, 0, 2]);
  });

  it('steps back into the game before, and knows when a correction drops from that', () => {
    expect(readGame(`${HEAD}${FIRST}game 2`).undone().table.over).toBe(true);
    expect(readGame(HEAD + FIRST).isKeptBy(readGame(SERIES))).toBe(true);
    expect(readGame(SERIES).isKeptBy(readGame(SERIES.replace('5 Bob', '6 Bob')))).toBe(false);
  });

  it.each([
    [`${HEAD}5 Bob 1\ngame 2`, 'line 5: game 1 is not over: 1 of its 2 cards are taken'],
    [
      `${HEAD}${FIRST}7 Bob 0`,
      'line 7: the game is over: it has 2 cards. A line "game 2" starts the next one.',
    ],
    [`${HEAD}${FIRST}game 3`, 'line 7: this is game 3, but'],
    [`${HEAD}${FIRST}game 2\nagents: Bob`, 'line 8: "agents" must come before the first card'],
    [`${HEAD}${FIRST}game 2, Cy starts`, 'line 7: "game 2, Cy starts" may say who starts'],
    [`${SERIES}8 Bob 0\ngame 3`, 'line 10: the series ends after 2 games'],
    [`${PLAYERS}series: 11`, 'line 2: series is 11, expected at most 10'],
    [`Series 2\n${PLAYERS}`, 'line 1: "Series 2" may set the number of games'],
    [`Games: 3\n${PLAYERS}`, 'line 1: "Games: 3" may set the number of games'],
  ])('refuses %j with the reason', (text, reason) => {
    expect(() => readGame(text)).toThrow(reason);
  });
});
