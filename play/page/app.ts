import { freshSeed } from '../../env/random.js';
import { isInputError, messageOf } from '../../input/errors.js';
import type { Move } from '../session.js';
import { Api, ServerError } from './api.js';
import { type Deal, linkOf, readLink } from './link.js';
import { objectionTo, offers, type Roster } from './roster.js';
import { type Host, Sitting } from './sitting.js';
import { loadGames, loadSettings, saveSettings, type Settings } from './storage.js';

const PAUSE_MS: Record<Settings['pace'], number> = { slow: 1600, normal: 900, fast: 400, instant: 0 };

/** A request that failed and can be made again. */
export interface Trouble {
  readonly message: string;
  readonly needsToken: boolean;
  readonly retry: () => void;
}

/** The new-game form. Its seed is that of a link which could not be played as it stood. */
export interface Draft extends Omit<Deal, 'seed'> {
  readonly seed?: number;
  readonly problem?: string;
}

const BLANK: Draft = { opponents: [], rules: 'standard' };

/** The page's state, and all that the person can do to it. Every change ends in `draw`. */
export class App {
  settings = loadSettings();
  roster: Roster = { default: '', agents: [] };
  sitting?: Sitting;
  trouble?: Trouble;
  draft = BLANK;
  dialog?: 'new' | 'share' | 'settings' | 'help';
  private readonly api = new Api();

  private readonly host: Host = {
    act: (position, agent, seed) => this.api.act(position, agent, seed),
    analyze: (position) => this.api.analyze(position, this.coach),
    pause: () => new Promise((resolve) => setTimeout(resolve, PAUSE_MS[this.settings.pace])),
    changed: (move) => {
      if (move) this.trouble = undefined;
      this.draw(move);
    },
    failed: (error, retry) => {
      const needsToken = error instanceof ServerError && error.status === 401;
      this.trouble = { message: messageOf(error), needsToken, retry };
      this.draw();
    },
  };

  constructor(private readonly draw: (move?: Move) => void) {}

  /** The agent behind hints and reviews. */
  get coach(): string {
    return offers(this.roster, 'champion') ? 'champion' : this.roster.default;
  }

  /** Opens the deal in the address, or else the last one played, or else the new-game form. */
  open(): void {
    this.sitting?.leave();
    this.sitting = this.trouble = this.dialog = undefined;
    this.draft = BLANK;
    this.draw();
    this.api.agents().then(
      (roster) => {
        this.roster = roster;
        this.follow(location.hash || loadGames().at(0)?.link);
      },
      (error: unknown) => this.host.failed(error, () => this.open()),
    );
  }

  /** Starts `deal` from its first move. */
  deal({ opponents, rules, seed = freshSeed() }: Draft): void {
    this.sit({ opponents, rules, seed }, '');
  }

  retry(token?: string): void {
    const { trouble } = this;
    if (token) this.api.token = token;
    this.trouble = undefined;
    this.draw();
    trouble?.retry();
  }

  show(dialog: App['dialog']): void {
    if (dialog === 'new') {
      // Between games the form is already on the table.
      if (!this.sitting) return;
      this.draft = { ...this.sitting.deal, seed: undefined };
    }
    this.dialog = dialog;
    this.draw();
  }

  edit(change: Partial<Draft>): void {
    this.draft = { ...this.draft, problem: undefined, ...change };
    this.draw();
  }

  adjust(change: Partial<Settings>): void {
    this.settings = { ...this.settings, ...change };
    saveSettings(this.settings);
    this.draw();
  }

  private follow(link: string | undefined): void {
    const { roster } = this;
    this.draft = { opponents: [roster.default, roster.default], rules: 'standard' };
    if (!link) return this.draw();
    try {
      const deal = readLink(link);
      const objection = objectionTo(deal, roster);
      const opponents = deal.opponents.map((name) => (offers(roster, name) ? name : roster.default));
      this.draft = { ...deal, opponents };
      if (objection) this.edit({ problem: `${objection} Choose who plays this deal instead.` });
      else this.sit(deal, loadGames().find((game) => game.link === linkOf(deal))?.moves ?? '');
    } catch (error) {
      if (!isInputError(error)) throw error;
      this.edit({ problem: `That game cannot be opened: ${error.message}` });
    }
  }

  private sit(deal: Deal, moves: string): void {
    const sitting = new Sitting(deal, moves, this.host);
    const link = linkOf(deal);
    // A new entry in the history lets Back return to the game that was left.
    if (this.sitting && link !== location.hash) history.pushState(null, '', link);
    else history.replaceState(null, '', link);
    this.sitting?.leave();
    this.sitting = sitting;
    this.trouble = this.dialog = undefined;
    this.draw();
    sitting.resume();
  }
}
