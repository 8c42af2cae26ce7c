// The GPU's games, played again by the TypeScript engine, encoders and policies from the same random numbers.
import { NetworkPolicy } from '../../../agents/network.js';
import { type BuiltInSpec, buildAgent } from '../../../agents/spec.js';
import { Style, Styles } from '../../../agents/styles.js';
import { type Policy, policyOf } from '../../../env/agent.js';
import { createEncoder } from '../../../env/encoders/index.js';
import { OUTCOMES } from '../../../env/gym/reward-tracker.js';
import { Random } from '../../../env/random.js';
import type { Rules } from '../../../env/rules.js';
import { Ledger } from '../../../env/series.js';
import { Table } from '../../../env/table.js';
import { outputCount, sigmoid } from '../../../models/model.js';
import { sitsAt, tableSizesOf, totalWeight, weightedTables } from '../../../training/config.js';
import { drawnStyles } from '../../../training/gpu/roster.js';
import { seriesLengths } from '../../../training/league/league.js';
import { STYLES_PER_SIZE, traitsOf, WIN_UNITS } from '../../../training/league/population.js';
import { writeAdvantages } from '../../../training/ppo/advantages.js';
import * as label from '../../../training/ppo/loss.js';
import { type OutcomeName, pointsOf, shaped } from '../../../training/ppo/reward.js';
import { Trajectory } from '../../../training/ppo/trajectory.js';
import { type LeagueState, modelOf, type TrainerState } from '../../../training/state.js';

/** A style tosses its own coin. This one shows the odds instead. */
const ODDS = { chance: (odds: number) => odds } as unknown as Random;

type Seat = { policy: Policy | null; lean: number };
const LEARNER: Seat = { policy: null, lean: 0 };

export class Twin {
  readonly members: Policy[];
  readonly evolved: Style[];
  snapshots: Policy[] = [];
  responses: Policy[] = [];
  /** Games that ended before the learner had a choice. */
  unplayed = 0;
  swaps = 0;
  mostEarlier = 0;
  private readonly drawn: Style[];
  private readonly games;
  private totals = { steps: 0, games: 0, tallies: [] as { games: number; wins: number }[] };

  constructor(private readonly state: TrainerState) {
    const { seed, ppo } = state.config;
    this.members = state.members.map((spec) => policyOf(buildAgent(spec as BuiltInSpec)));
    this.drawn = drawnStyles(state.config).map((traits) => new Style(traits));
    this.evolved = state.population.map((style) => new Style(traitsOf(style)));
    this.update(state);
    this.games = Array.from({ length: ppo.games }, (_, index) => ({
      deal: new Random(seed, 'deal', -1 - index),
      agent: new Random(seed, 'agent', -1 - index),
      table: undefined as Table | undefined,
      seats: [] as Seat[],
      temperature: 0,
      series: undefined as ReturnType<Twin['drawSeries']> | undefined,
    }));
  }

  update({ snapshots, responses, population }: LeagueState) {
    const freeze = (weights: Float32Array) => new NetworkPolicy('frozen', modelOf(this.state, weights, 0));
    this.snapshots = [...this.snapshots, ...snapshots.slice(this.snapshots.length).map(freeze)];
    this.responses = [...this.responses, ...responses.slice(this.responses.length).map(freeze)];
    population.forEach((style, index) => (this.evolved[index].traits = traitsOf(style)));
  }

  /** Arranges a series, with its draws in the shader's order. */
  drawSeries(deal: Random) {
    const { config } = this.state;
    const { league } = config;
    const tables = weightedTables(config);
    let place = deal.next() * tables.reduce((sum, { weight }) => sum + weight, 0);
    const { rules } = tables.find(({ weight }) => (place -= weight) < 0)!;
    const [shortest, longest] = seriesLengths(config);
    const games = shortest + deal.below(longest - shortest + 1);
    const history = deal.next() < league.noHistory ? 'history' : undefined;
    const hidden = deal.next() < league.hiddenChips || config.hiddenChips ? 'chips' : history;
    const swapsAfter =
      games > 1 && deal.next() < league.swaps ? games - 1 - deal.below(games - 1) : undefined;
    const firstPlayer = deal.below(rules.players);
    return { rules, games, hidden, swapsAfter, firstPlayer, ledger: new Ledger() } as const;
  }

  drawPlayers(rules: Rules, agent: Random) {
    const { config } = this.state;
    const { league } = config;
    const size = tableSizesOf(config).indexOf(rules.players);
    const firstEvolved = STYLES_PER_SIZE * size;
    const pools: [number, Policy[]][] = [
      ...league.members.map((member, index): [number, Policy[]] => [
        sitsAt(member, rules) ? member.weight : 0,
        [this.members[index]],
      ]),
      [league.selfPlay, []],
      [league.evolved, this.evolved.slice(firstEvolved, firstEvolved + STYLES_PER_SIZE)],
      [league.scripted, this.drawn.slice(0, 8192)],
      [league.tuned, this.drawn.slice(8192 + 1024 * size, 8192 + 1024 * (size + 1))],
      [league.snapshots, this.snapshots],
      [league.responses, this.responses],
    ];
    const opponent = (): Seat => {
      let ticket = agent.next() * totalWeight(config, rules);
      const [, pool] = pools.find(([weight]) => (ticket -= weight) < 0)!;
      if (pool.length === 0) return LEARNER;
      const policy = agent.pick(pool);
      const leans = policy instanceof NetworkPolicy && agent.next() < 0.5;
      return { policy, lean: leans ? agent.between(-league.bias, league.bias) : 0 };
    };
    const [isMixed, outnumbers] = [agent.next() < league.mixed, agent.next() < league.outnumber];
    const seats = [LEARNER];
    for (let drawn = LEARNER; seats.length < rules.players;) {
      if (seats.length > 1 && outnumbers) drawn = LEARNER;
      else if (seats.length === 1 || isMixed) drawn = opponent();
      seats.push({ ...drawn, policy: drawn.policy && this.seated(drawn.policy, agent) });
    }
    return { seats, temperature: +(agent.next() < league.sampling) };
  }

  /** What the GPU should hold after its next `collect`. */
  collect(shaping: number) {
    const { config, encoder: spec, weights, teacher: teacherSpec } = this.state;
    const { games, horizon } = config.ppo;
    const { seats } = spec;
    const learner = new NetworkPolicy('learner', modelOf(this.state, weights, 0));
    const teacher = teacherSpec && policyOf(buildAgent(teacherSpec as BuiltInSpec));
    const encoder = createEncoder(spec);
    const [rows, inputs] = [games * horizon, encoder.features.length];
    const trajectory = new Trajectory(games, horizon, seats, inputs, 1);
    const { observations, labels, rewards, winShares } = trajectory;
    this.totals = { steps: 0, games: 0, tallies: this.evolved.map(() => ({ games: 0, wins: 0 })) };

    this.games.forEach((game, index) => {
      for (let row = index; ; row += games) {
        const table = this.nextChoice(game);
        const { players, player } = table;
        encoder.write(this.shown(game), player, observations, row * inputs);
        const outputs = learner.evaluate(this.shown(game)).subarray(0, outputCount(seats));
        const own = labels.subarray(row * label.sampleWidth(seats));
        trajectory.outputs.set(outputs, row * outputs.length);
        trajectory.movers[row] = player;
        own[label.PLAYERS] = players;
        own[label.SELF_PLAY] = +game.seats.every(({ policy }) => policy === null);
        if (teacher)
          own[label.TEACHER_PROB] = this.seated(teacher, game.agent).takeChance(this.shown(game), ODDS);
        if (row >= rows) return;

        const odds = sigmoid(outputs[0]);
        const takes = game.agent.next() < odds;
        own[label.TOOK] = +takes;
        own[label.OLD_PROB] = takes ? odds : 1 - odds;
        this.play(game, takes);
        if (!table.over) continue;
        trajectory.ended[row] = 1;
        this.totals.games++;
        const reward = config.reward as OutcomeName;
        for (let seat = 0; seat < players; seat++) {
          const points = OUTCOMES[pointsOf(reward)](table, seat);
          winShares[row * seats + seat] = table.winShare(seat);
          rewards[row * seats + seat] = shaped(reward, shaping, points, table.winShare(seat), players);
        }
      }
    });

    const { errorVariance, returnVariance } = writeAdvantages(trajectory, config.ppo);
    const explainedVariance = 1 - errorVariance / returnVariance;
    return {
      observations,
      labels: labels.subarray(0, rows * label.sampleWidth(seats)),
      explainedVariance,
      totals: this.totals,
    };
  }

  private seated(policy: Policy, agent: Random) {
    return policy instanceof Styles ? this.drawn[agent.below(8192)] : policy;
  }

  private shown({ table, series }: Twin['games'][number]) {
    return table!.seenBy(table!.player, series!.hidden);
  }

  private nextChoice(game: Twin['games'][number]) {
    while (!game.table || game.table.over) {
      if (game.table) game.series!.ledger.add(game.table);
      if (game.series?.ledger.scores.length === game.series?.games) game.series = this.drawSeries(game.deal);
      const { rules, firstPlayer, swapsAfter, ledger } = game.series!;
      const played = ledger.scores.length;
      if (played === 0 || played === swapsAfter) Object.assign(game, this.drawPlayers(rules, game.agent));
      const table = (game.table = new Table(rules, (firstPlayer + played) % rules.players));
      ledger.carryTo(table, false);
      this.swaps += +(played === swapsAfter);
      this.mostEarlier = Math.max(this.mostEarlier, played);
      this.play(game);
      this.unplayed += +table.over;
    }
    return game.table;
  }

  /** Plays the learner's move, if any, and on to its next choice or the end. */
  private play(game: Twin['games'][number], takes?: boolean) {
    const { deal, agent, seats, temperature } = game;
    const table = game.table!;
    for (;;) {
      if (takes !== undefined) this.totals.steps += +!table.forced;
      if (takes !== undefined) table[takes ? 'take' : 'pass']();
      if (table.over) break;
      if (table.card === 0) table.flip(table.unseen[deal.below(table.unseenCount)]);
      const { policy, lean } = seats[table.player];
      if (table.forced) takes = true;
      else if (policy === null) return;
      else if (policy instanceof NetworkPolicy) {
        const logit = policy.evaluate(this.shown(game))[0] + lean;
        takes = temperature === 0 ? logit > 0 : agent.next() < sigmoid(logit);
      } else takes = agent.next() < policy.takeChance(this.shown(game), ODDS);
    }
    const tally = this.totals.tallies[this.evolved.indexOf(seats[1].policy as Style)];
    if (!tally || seats.slice(2).some(({ policy }) => policy !== seats[1].policy)) return;
    tally.games++;
    tally.wins += Math.round(WIN_UNITS * table.winShare(0));
  }
}
