import { isInputError, messageOf, quote } from '../../env/errors.js';
import { freshSeed } from '../../env/random.js';
import type { Move } from '../play/match.js';
import { Api, type Roster, ServerError } from './api.js';
import { type Deal, linkOf, readLink } from './link.js';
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

/** The page's state, and all that the person can do to it. Every change ends in `draw`. */
export class App {
  settings = loadSettings();
  roster: Roster = { default: '', agents: [] };
  sitting?: Sitting;
  trouble?: Trouble;
  draft: Draft = { opponents: [], rules: 'standard' };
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
    return this.offers('champion') ? 'champion' : this.roster.default;
  }

  /** Opens the deal in the address, or else the last one played, or else the new-game form. */
  open(): void {
    this.sitting?.leave();
    this.sitting = this.trouble = this.dialog = undefined;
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
      if (this.roster.agents.length === 0) return;
      const { opponents = [this.roster.default, this.roster.default], rules } = this.sitting?.deal ?? {};
      this.draft = { opponents, rules: rules ?? 'standard' };
    }
    this.dialog = dialog;
    this.draw();
  }

  edit(change: Partial<Draft>): void {
    this.draft = { ...this.draft, ...change };
    this.draw();
  }

  adjust(change: Partial<Settings>): void {
    this.settings = { ...this.settings, ...change };
    saveSettings(this.settings);
    this.draw();
  }

  private offers(agent: string): boolean {
    return this.roster.agents.some(({ name }) => name === agent);
  }

  private follow(link: string | undefined): void {
    if (!link) return this.show('new');
    try {
      const deal = readLink(link);
      const missing = deal.opponents.find((name) => !this.offers(name));
      if (missing === undefined) {
        return this.sit(deal, loadGames().find((game) => game.link === linkOf(deal))?.moves ?? '');
      }
      this.show('new');
      this.edit({
        ...deal,
        opponents: deal.opponents.map((name) => (this.offers(name) ? name : this.roster.default)),
        problem: `This server has no opponent called ${quote(missing)}. Choose who plays this deal instead.`,
      });
    } catch (error) {
      if (!isInputError(error)) throw error;
      this.show('new');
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
