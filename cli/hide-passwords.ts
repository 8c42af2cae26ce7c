import type { Command } from 'commander';

/** `text` with the user and password of any Redis URL in it blanked out. */
export function hidePasswords(text: string): string {
  return text.replace(/(rediss?:\/*).*@/gi, '$1***@');
}

/** Commander quotes an argument that it cannot place, and that may be the queue's URL. */
export function hidingPasswords(command: Command): Command {
  return command.configureOutput({ outputError: (text, write) => write(hidePasswords(text)) });
}
