import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createProgram } from '../cli/program.js';
import { packageFile } from '../io/package-files.js';

// What is listed here has been released. Add to the lists; never take away from them.

/** An entry point's own exports, types included, with the file that declares each. */
function exportsOf(entry: string) {
  const statements = readFileSync(packageFile(entry), 'utf8').matchAll(
    /export (?:type )?\{([^}]*)\} from '(.*)\.js'/g,
  );
  return [...statements].flatMap(([, names, file]) =>
    names
      .match(/\w+(?=\s*(,|$))/g)!
      .map((name) => ({ name, file: posix.join(posix.dirname(entry), `${file}.ts`) })),
  );
}

const namesOf = (entry: string) =>
  exportsOf(entry)
    .map(({ name }) => name)
    .sort()
    .join(' ');

describe('the public surface', () => {
  it('has these exports in nothanks-rl/env', () => {
    expect(namesOf('env/index.ts')).toMatchInlineSnapshot(
      `"Action Agent AgentError AsyncAgent Box CheckEnvOptions CheckedEnv DealOptions Discrete EncodeOptions EnvOptions Game GameState InputError MultiAgentEnv MultiAgentEnvState MultiBinary NoThanksEnv NoThanksEnvOptions NoThanksEnvState Observation ObservationName Position PositionSpace RandomSource ResetOptions ResetResult RewardContext RewardFunction RewardName RulesName RulesOptions SeatView Space StepResult Turn TurnResult VectorEnv VectorEnvOptions VectorEnvState VectorResetOptions VectorResetResult VectorStepResult checkEnv encode"`,
    );
  });

  it('has those and these in nothanks-rl', async () => {
    expect(namesOf('index.ts')).toMatchInlineSnapshot(
      `"AgentChoice Analysis AnalysisOptions App AppOptions BuiltInAgent DecideOptions Decision EvaluateOptions Evaluation ExploitOptions Exploitation GameRecord LoadAgentOptions MatchResult Metrics ModelAgentOptions ModelFiles ReportOptions SweepOptions SweepPlan SweepResult SweepRun Tournament TournamentOptions TrainConfig TrainOptions TrainResult TrainSettings TruncatedRecordsError VariantResult analyze createApp evaluate exploit loadAgent loadModelAgent readRecords report sweep tournament train"`,
    );
    expect(
      Object.keys(await import('../index.js'))
        .sort()
        .join(' '),
    ).toMatchInlineSnapshot(
      `"AgentError Game InputError MultiAgentEnv NoThanksEnv TruncatedRecordsError VectorEnv analyze checkEnv createApp encode evaluate exploit loadAgent loadModelAgent readRecords report sweep tournament train"`,
    );
  });

  it('has a doc comment on every export', () => {
    const bare = [...exportsOf('env/index.ts'), ...exportsOf('index.ts')].filter(
      ({ name, file }) =>
        !new RegExp(String.raw`\*/\nexport [a-z ]+\*? ?${name}\b`).test(
          readFileSync(packageFile(file), 'utf8'),
        ),
    );
    expect(bare).toEqual([]);
  });

  it('has these commands and flags', () => {
    const lines = createProgram().commands.map((command) =>
      [command.name(), ...command.options.map(({ long }) => long)].join(' '),
    );
    expect(lines).toMatchInlineSnapshot(`
      [
        "train --players --rules --steps --seed --workers --backend --preset --config --out --resume --save-every",
        "eval --against --players --rules --deals --seed --workers --timeout --json --outnumber --no-history --record --overwrite",
        "tournament --players --rules --deals --seed --workers --timeout --json",
        "exploit --players --rules --steps --start --deals --seed --workers --out --json",
        "analyze --agent --exact --objective --seed --json",
        "serve --model --host --port --cors --workers --queue --request-timeout --log-level",
        "play --opponents --players --rules --seed --coach --show-chips",
        "replay --game --json",
        "report --out",
        "sweep --out --queue --workers --json",
        "worker --queue --workers --lease",
        "env",
      ]
    `);
  });

  it('has one version for both packages', () => {
    const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
    expect(readFileSync(packageFile('python', 'pyproject.toml'), 'utf8')).toContain(`version = "${version}"`);
  });
});
