import { readdirSync, readFileSync } from 'node:fs';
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
      `"Action Agent AgentError AsyncAgent AutoresetMode Box CheckEnvOptions CheckedEnv CustomEncoder DealOptions Discrete EncodeOptions EncoderSpec EnvOptions Game GameState InputError MultiAgentEnv MultiAgentEnvState MultiBinary NoThanksEnv NoThanksEnvOptions NoThanksEnvState Observation ObservationChoice ObservationName Position PositionSpace RandomSource ResetOptions ResetResult RewardContext RewardFunction RewardName RulesName RulesOptions SeatView Space StepResult Turn TurnResult VectorEnv VectorEnvOptions VectorEnvState VectorResetOptions VectorResetResult VectorStepResult checkEnv encode"`,
    );
  });

  it('has these exports in nothanks-rl/agents', () => {
    expect(namesOf('agents/index.ts')).toMatchInlineSnapshot(
      `"Action Agent Analysis AnalysisOptions BuiltInAgent CustomEncoder DealOptions DecideOptions Decision Game GameState InputError ModelAgentOptions ModelFiles Position RandomSource RulesName RulesOptions analyze loadAgent loadModelAgent useEncoder"`,
    );
  });

  it('has those and these in nothanks-rl', async () => {
    expect(namesOf('index.ts')).toMatchInlineSnapshot(
      `"ActRequest AgentChoice AgentSummary AgentsReply Analysis AnalysisOptions AnalyzeRequest App AppOptions BatchReply BatchRequest BuiltInAgent ClosableAgent CompareOptions Comparison Conditions DecideOptions Decision DenseLayer Difference Disqualification EvaluateOptions Evaluation ExactExploitOptions Explanation ExploitOptions Exploitability Exploitation GameRecord Habit HealthReply LoadAgentOptions LoadedModel MatchResult Metrics ModelAgentOptions ModelFiles NetworkContext NetworkFunction Opposition PlaceInSeries ProblemReply Rating ReportOptions SaveModelOptions SweepOptions SweepPlan SweepResult SweepRun Tournament TournamentOptions TrainConfig TrainOptions TrainResult TrainSettings TruncatedRecordsError VariantResult Verdict analyze compare createApp evaluate exploit loadAgent loadEncoder loadModel loadModelAgent readRecords report saveModel sweep tournament train"`,
    );
    expect(
      Object.keys(await import('../index.js'))
        .sort()
        .join(' '),
    ).toMatchInlineSnapshot(
      `"AgentError Game InputError MultiAgentEnv NoThanksEnv TruncatedRecordsError VectorEnv analyze checkEnv compare createApp encode evaluate exploit loadAgent loadEncoder loadModel loadModelAgent readRecords report saveModel sweep tournament train"`,
    );
  });

  it('has a doc comment on every export', () => {
    const folderOf = (file: string) =>
      readdirSync(packageFile(posix.dirname(file)))
        .filter((name) => name.endsWith('.ts'))
        .map((name) => readFileSync(packageFile(posix.dirname(file), name), 'utf8'))
        .join('\n');
    const bare = ['env/index.ts', 'agents/index.ts', 'index.ts']
      .flatMap(exportsOf)
      .filter(
        ({ name, file }) => !new RegExp(String.raw`\*/\nexport [a-z ]+\*? ?${name}\b`).test(folderOf(file)),
      );
    expect(bare).toEqual([]);
  });

  it('has these commands and flags', () => {
    const lines = createProgram().commands.map((command) =>
      [command.name(), ...command.options.map(({ long }) => long)].join(' '),
    );
    expect(lines).toMatchInlineSnapshot(`
      [
        "train --players --rules --steps --seed --workers --backend --preset --config --network --loss --teacher --start --out --resume --save-every --timeout --encoder",
        "eval --against --table --players --rules --hidden-chips --temperature --deals --series --totals --seed --workers --json --outnumber --no-history --explain --csv --record --overwrite --timeout --encoder",
        "compare --against --table --players --rules --hidden-chips --temperature --deals --series --totals --seed --workers --json --margin --timeout --encoder",
        "tournament --against --table --players --rules --hidden-chips --temperature --deals --series --totals --seed --workers --json --csv --record --overwrite --timeout --encoder",
        "exploit --players --rules --exact --steps --start --no-start --backend --deals --seed --workers --out --json --timeout --encoder",
        "analyze --agent --opponents --exact --objective --seed --json --timeout --encoder",
        "serve --model --host --port --cors --allow-host --workers --queue --request-timeout --log-level --timeout --encoder",
        "play --opponents --players --rules --seed --series --coach --show-chips --timeout --encoder",
        "review --player --game --coach --json --timeout --encoder",
        "replay --game --list --json",
        "report --out --overwrite --encoder",
        "export --site --onnx --overwrite --encoder",
        "sweep --out --queue --workers --json --timeout --encoder",
        "worker --queue --workers --lease",
        "env --timeout",
      ]
    `);
  });

  it('has one version for both packages', () => {
    const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
    expect(readFileSync(packageFile('python', 'pyproject.toml'), 'utf8')).toContain(`version = "${version}"`);
  });
});
