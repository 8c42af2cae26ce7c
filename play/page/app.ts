import { freshSeed } from '../../env/random.js';
import { isInputError, messageOf } from '../../input/errors.js';
import { Scoresheet } from '../scoresheet.js';
import type { Move } from '../session.js';
import { sentence } from '../wording.js';
import { type Backend, RequestError } from './backend.js';
import { DealtGame } from './dealt-game.js';
import { blankDraft, type Draft, draftOf } from './draft.js';
import { type Deal, isTableLink, readLink, strayFields } from './link.js';
import type { Host } from './open-game.js';
import { RealGame } from './real-game.js';
import { offers, type Roster } from './roster.js';
import { savedGames, sheetOf } from './saved-games.js';
import { ServerBackend } from './server-backend.js';
import { loadSettings, Save, saveSettings, type Settings } from './storage.js';

const PAUSE_MS: Record<Settings['pace'], number> = { slow: 1600, normal: 900, fast: 400, instant: 0 };

/** Something that the person should know. If it is a failed request, that can be made again. */
export interface Notice {
  readonly message: string;
  readonly needsToken?: boolean;
  readonly retry?: () => void;
  readonly closed?: boolean;
}

/** The page's state, and all that the person can do to it. Every change ends in `draw`. */
export class App {
  settings = loadSettings();
  roster: Roster = { default: '', agents: [] };
  draft = blankDraft(this.roster);
  loading = true;
  game?: DealtGame | RealGame;
  notice?: Notice;
  dialog?: 'new' | 'share' | 'sheet' | 'settings' | 'help';
  /** Counts the calls of `open`, so that a slow one cannot replace a later one's game. */
  private opened = 0;
  private readonly waitingForView: (() => void)[] = [];

  private readonly host: Host = {
    act: (position, agent, seed) => this.backend.act(position, agent, seed),
    analyze: (position, opponents) => this.backend.analyze(position, this.coach, opponents),
    pause: () => new Promise((resolve) => setTimeout(resolve, PAUSE_MS[this.settings.pace])),
    inView: async () => {
      while (this.dialog || document.hidden) {
        await new Promise<void>((resolve) => this.waitingForView.push(resolve));
        await this.host.pause();
      }
    },
    changed: (move) => this.draw(move),
    failed: (error, retry) => {
      const needsToken = error instanceof RequestError && error.kind === 'needs token';
      this.notice = { message: messageOf(error), needsToken, retry };
      this.draw();
    },
    recovered: () => (this.notice = undefined),
    overtaken: () => this.open({ message: 'This game went on in another tab. Here it is as it now stands.' }),
  };

  constructor(
    private readonly backend: Backend,
    private readonly draw: (move?: Move) => void,
  ) {}

  /** The agent behind hints and reviews. */
  get coach(): string {
    return offers(this.roster, 'champion') ? 'champion' : this.roster.default;
  }

  /** Opens the game in the address, or else the last one played, or else the new-game form. */
  open(notice?: Notice): void {
    const turn = ++this.opened;
    this.game?.leave();
    this.game = this.notice = this.dialog = undefined;
    this.loading = true;
    this.draw();
    this.readAddress().then(
      (open) => {
        if (turn !== this.opened) return;
        this.loading = false;
        open();
        this.notice ??= notice;
        this.draw();
      },
      (error: unknown) => turn === this.opened && this.host.failed(error, () => this.open()),
    );
  }

  /** Starts the game in the form. A deal that has been played before goes on from its save. */
  start(): void {
    const { mode, opponents, rules, seed = freshSeed(), names, first } = this.draft;
    if (mode === 'vs computer') return this.deal({ opponents, rules, seed });
    try {
      const sheet = new Scoresheet({ names: names.map((name) => name.trim()), rules, first });
      this.sit(new RealGame(sheet, new Save(`#table=${freshSeed()}`), this.host));
    } catch (error) {
      if (!isInputError(error)) throw error;
      this.edit({ problem: sentence(error.message) });
    }
  }

  deal(deal: Deal, restart = false): void {
    const game = new DealtGame(deal, this.host, restart);
    this.sit(game);
    if (!game.damaged) return;
    this.notice = {
      message: "This game's save was damaged. It goes on from the last move that could be read.",
    };
    this.draw();
  }

  retry(token?: string): void {
    const retry = this.notice?.retry;
    if (!retry) return;
    if (token && this.backend instanceof ServerBackend) this.backend.token = token;
    this.notice = undefined;
    this.draw();
    retry();
  }

  /** A failed request can still be made again, from the menu. */
  closeNotice(): void {
    this.notice = this.notice?.retry && { ...this.notice, closed: true };
    this.draw();
  }

  closeWarning(): void {
    if (this.game) this.game.warned = true;
    this.draw();
  }

  show(dialog: App['dialog']): void {
    const { game, draft } = this;
    if (dialog === 'new') {
      // Between games the form is already on the table.
      if (!game) return;
      const table = game instanceof DealtGame ? game.deal : { names: game.log.names, first: 0 };
      const mode = game instanceof DealtGame ? 'vs computer' : 'at a real table';
      this.draft = { ...draft, ...table, mode, seed: undefined, problem: undefined };
    }
    if (game instanceof RealGame) game.refusal = undefined;
    this.dialog = dialog;
    this.viewChanged();
    this.draw();
  }

  /** Lets the opponents check whether anybody is watching again. */
  viewChanged(): void {
    for (const resolve of this.waitingForView.splice(0)) resolve();
  }

  edit(change: Partial<Draft>): void {
    this.draft = { ...this.draft, problem: undefined, ...change };
    this.draw();
  }

  adjust(change: Partial<Settings>): void {
    this.settings = { ...this.settings, ...change };
    saveSettings(change);
    this.draw();
  }

  /** Does all the waiting that the address needs, and gives what is then left to do. */
  private async readAddress(): Promise<() => void> {
    const roster = await this.backend.agents();
    this.roster = roster;
    const hasStrays = strayFields(location.search).length > 0;
    const link = location.hash || (hasStrays ? '#' : savedGames().at(0)?.link);
    if (link === undefined) return () => (this.draft = blankDraft(roster));
    if (isTableLink(link)) return () => this.openTable(link);
    const draft = await draftOf(readLink(link, location.search), roster, this.backend);
    return () => {
      this.draft = draft;
      if (!draft.problem) this.start();
    };
  }

  private openTable(link: string): void {
    const save = new Save(link);
    const sheet = sheetOf(save.moves);
    const problem = link === '#table' ? undefined : 'This browser has no such game at a real table.';
    this.draft = { ...blankDraft(this.roster), mode: 'at a real table', problem };
    if (sheet) this.sit(new RealGame(sheet, save, this.host));
  }

  private sit(game: DealtGame | RealGame): void {
    const address = new URL(game.save.link, location.href);
    for (const [field] of strayFields(address.search)) address.searchParams.delete(field);
    // A new entry in the history lets Back return to the game that was left.
    if (this.game && address.hash !== location.hash) history.pushState(null, '', address);
    else history.replaceState(null, '', address);
    this.game?.leave();
    this.game = game;
    this.notice = this.dialog = undefined;
    game.resume();
    this.draw();
  }
}
