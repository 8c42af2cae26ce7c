// Names, paths and bots' words are other people's text. Whatever shows them, in a terminal or a page, does so
// through these functions.

/**
 * What a terminal or a browser would obey instead of showing: control codes, line breaks, and the marks that
 * reverse the text after them. The joiners that emoji and Persian need are left alone.
 */
const OBEYED = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** A user's text as one line that stays text. */
export function plain(text: string): string {
  return text.replace(OBEYED, '\ufffd');
}

/** `plain` for a message that has line breaks and tabs of its own. */
export function plainLines(text: string): string {
  return text.replace(/[^\n\t]+/g, plain);
}

/** JSON text that is safe to show, and still holds the same values. */
export function plainJson(json: string): string {
  return json.replace(OBEYED, (character) =>
    character === '\n' ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
