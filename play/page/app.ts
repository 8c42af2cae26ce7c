import type { Analysis } from '../../agents/advice/analysis.js';
import type { Position } from '../../env/position.js';
import { freshSeed } from '../../env/random.js';
import { messageOf } from '../../input/errors.js';
import { readGame } from '../notation.js';
import type { Company } from '../review.js';
import { Scoresheet } from '../scoresheet.js';
import type { Move } from '../session.js';
import { type Backend, plays, RequestError, type Roster, ServerBackend } from './backends.js';
import { DealtGame } from './dealt-game.js';
import { blankDraft, type Draft, draftOf, sameTable } from './draft.js';
import { type Deal, isTableLink, LINK_FIELDS, readLink } from './link.js';
import type { Host } from './open-game.js';
import { RealGame } from './real-game.js';
import { loadSettings, Save, SavedGame, saveSettings, type Settings, sheetOf } from './storage.js';

const PAUSE_MS: Record<Settings['pace'], number> = { slow: 1600, normal: 900, fast: 400, instant: 0 };
const RETRY_MS = 4000;

/** Something that the person should know. If it is a failed request, that can be made again. */
export interface Notice {
  readonly message: string;
  readonly needsToken?: boolean;
  readonly retry?: () => void;
  /** The game waits for the request, so it is still made again once the notice is `closed`. */
  readonly blocks?: boolean;
  readonly closed?: boolean;
  /** The request is on its way again, and its answer ends the notice. */
  readonly retrying?: boolean;
}

/** The page's state, and all that the person can do to it. Every change ends in `draw`. */
export class App {
  settings = loadSettings();
  roster: Roster = { default: '', agents: [] };
  draft = blankDraft(this.roster);
  /** As they were when the form opened. */
  saved: SavedGame[] = [];
  loading = true;
  game?: DealtGame | RealGame;
  notice?: Notice;
  dialog?: 'new' | 'share' | 'sheet' | 'scores' | 'settings' | 'help';
  /** Counts the calls of `open`, so that a slow one cannot replace a later one's game. */
  private opened = 0;
  private readonly waitingForView: (() => void)[] = [];
  /** Whether an agent plays at a kind of table. */
  private readonly playable = new Map<string, boolean>();

  private readonly host: Host = {
    act: (position, agent, seed) => this.answered(this.backend.act(position, agent, seed)),
    analyze: (position, company) => this.answered(this.analyze(position, company)),
    pause: () => new Promise((resolve) => setTimeout(resolve, PAUSE_MS[this.settings.pace])),
    inView: async () => {
      while (this.dialog || document.hidden) {
        await new Promise<void>((resolve) => this.waitingForView.push(resolve));
        await this.host.pause();
      }
    },
    changed: (move) => this.draw(move),
    failed: (error, retry, blocks) => {
      const kind = error instanceof RequestError ? error.kind : undefined;
      const closed = blocks && this.notice?.closed;
      this.notice = { message: messageOf(error), needsToken: kind === 'needs token', retry, blocks, closed };
      if (closed || kind === 'failed') this.retrySoon();
      this.draw();
    },
    recovered: () => (this.notice = undefined),
    overtaken: () => this.open({ message: 'This game went on in another tab. Here it is as it now stands.' }),
  };

  constructor(
    private readonly backend: Backend,
    private readonly draw: (move?: Move) => void,
  ) {}

  /** Whether a reload would lose nothing that the person has played or typed. */
  get isSaved(): boolean {
    const { dialog, game, draft } = this;
    return !dialog && (game ? !game.save.failed : [...draft.names, draft.text].join('') === '');
  }

  /** Opens the game in the address, or else the last one played, or else the new-game form. */
  open(notice?: Notice): void {
    const turn = ++this.opened;
    const load = (): void =>
      void this.readAddress().then(
        (open) => {
          if (turn !== this.opened) return;
          this.loading = false;
          this.notice = undefined;
          open();
          if (!this.game) this.saved = [...SavedGame.all()];
          this.notice ??= notice;
          this.draw();
        },
        (error: unknown) => turn === this.opened && this.host.failed(error, load, true),
      );
    this.game?.leave();
    this.game = this.notice = this.dialog = undefined;
    this.loading = true;
    this.draw();
    load();
  }

  /** Starts the game in the form, or throws the `InputError` that says why not. A deal goes on from its save. */
  start(): void {
    const {
      mode,
      opponents,
      rules,
      series,
      seed = freshSeed(),
      replay,
      names,
      first,
      house,
      text,
    } = this.draft;
    if (mode === 'vs computer') return this.deal({ opponents, rules, seed, series }, replay);
    if (mode === 'from text') return this.sitAt(readGame(text));
    this.sitAt(
      new Scoresheet({
        names: names.map((name) => name.trim()),
        rules: house?.chosen ? house.rules : rules,
        first,
        series,
      }),
    );
  }

  /** Mends the open game by its text. A text that drops or changes a card is saved beside it, so that neither is lost. */
  correct(game: RealGame, text: string): void {
    const sheet = readGame(text, game.log.names);
    // A game that storage could not take would be gone once it is left. Undo keeps it instead.
    if (game.save.failed || (game.log.isKeptBy(sheet) && !game.save.stale)) {
      game.mend(sheet);
      return this.show(undefined);
    }
    game.save.markCorrected();
    this.sitAt(sheet, () => location.assign(game.save.link));
    this.notice = { message: 'The earlier version is kept among the saved games, and Undo goes back to it.' };
    this.draw();
  }

  deleteOrRestore(saved: SavedGame): void {
    saved.deleteOrRestore();
    if (saved.link === this.game?.save.link) {
      this.game.leave();
      this.game = this.notice = this.dialog = undefined;
      history.replaceState(null, '', location.pathname + location.search);
    }
    this.draw();
  }

  deal(deal: Deal, replay?: number): void {
    const game = new DealtGame(deal, this.host, replay);
    this.sit(game);
    if (!game.damaged) return;
    this.notice = {
      message: "This game's save was damaged. It goes on from the last move that could be read.",
    };
    this.draw();
  }

  retry(token?: string): void {
    const { retry, retrying } = this.notice ?? {};
    if (!retry) return;
    if (token && this.backend instanceof ServerBackend) this.backend.token = token;
    this.notice = undefined;
    this.draw();
    if (!retrying) retry();
  }

  closeNotice(): void {
    this.notice = this.notice?.blocks ? { ...this.notice, closed: true } : undefined;
    this.retrySoon();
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
      const table: Partial<Draft> =
        game instanceof DealtGame ? { ...game.deal, mode: 'vs computer' } : sameTable(game.log);
      this.draft = {
        ...draft,
        ...table,
        series: game.log.series,
        seed: undefined,
        replay: undefined,
        text: '',
        problem: undefined,
      };
      this.saved = [...SavedGame.all()];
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

  /** Makes the notice's request again by itself, so that the notice lasts no longer than its cause. */
  private retrySoon(): void {
    const { notice } = this;
    setTimeout(() => {
      if (!notice || notice.retrying || this.notice !== notice) return;
      this.notice = { ...notice, retrying: true };
      notice.retry?.();
    }, RETRY_MS);
  }

  private async answered<Reply>(request: Promise<Reply>): Promise<Reply> {
    const reply = await request;
    if (this.notice?.retrying) {
      this.notice = undefined;
      this.draw();
    }
    return reply;
  }

  private async plays(agent: string, position: Position): Promise<boolean> {
    const key = JSON.stringify([agent, position.hands.length, position.rules]);
    const able = this.playable.get(key) ?? (await plays(this.backend, agent, position));
    this.playable.set(key, able);
    return able;
  }

  /** As in `nothanks review`: `advice` coaches where the champion cannot, and an agent that is not here is unknown. */
  private async analyze(position: Position, { names, opponents }: Company): Promise<Analysis> {
    const isDealt = this.game instanceof DealtGame;
    const coach = (await this.plays('champion', position)) ? 'champion' : 'advice';
    const known = await Promise.all(
      opponents.map(async (name) => (name && (isDealt || (await this.plays(name, position))) ? name : null)),
    );
    return this.backend.analyze(position, coach, { names, opponents: known });
  }

  /** Does all the waiting that the address needs, and gives what is then left to do. */
  private async readAddress(): Promise<() => void> {
    const roster = await this.backend.agents();
    this.roster = roster;
    // A "?" in place of the "#" gives the same game.
    const strays = [...new URLSearchParams(location.search)].filter(([name]) => LINK_FIELDS.includes(name));
    const fields = [`${new URLSearchParams(strays)}`, location.hash.slice(1)].filter(Boolean).join('&');
    const link = fields ? `#${fields}` : SavedGame.all().next().value?.link;
    if (link === undefined) return () => (this.draft = blankDraft(roster));
    if (isTableLink(link)) return () => this.openTable(link);
    const draft = await draftOf(readLink(link), roster, this.backend, new Save(link).moves !== undefined);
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

  private sitAt(sheet: Scoresheet, goBack?: () => void): void {
    this.sit(new RealGame(sheet, new Save(`#table=${freshSeed()}`), this.host, goBack));
  }

  private sit(game: DealtGame | RealGame): void {
    const address = new URL(game.save.link, location.href);
    for (const field of LINK_FIELDS) address.searchParams.delete(field);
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
