import os
import subprocess
import sys
from pathlib import Path

import pytest

from nothanks_rl import AgentError, BridgeError, NoThanksEnv, NoThanksVectorEnv


def stand_in(code):
    return [sys.executable, "-c", code]


def against(tmp_path, body, **options):
    bot = tmp_path / "my bot.mjs"
    bot.write_text(f"export default () => {{ {body} }};")
    return NoThanksEnv(opponents=bot, first_player=1, **options)


def test_a_missing_node_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BridgeError, match="Node is not on the PATH"):
        NoThanksVectorEnv(2)


def test_a_missing_command_is_named(monkeypatch, tmp_path):
    with pytest.raises(BridgeError, match="cannot start"):
        NoThanksEnv(command=[str(tmp_path / "absent")])
    monkeypatch.setenv("NOTHANKS_CLI", str(tmp_path / "absent.js"))
    with pytest.raises(BridgeError, match="NOTHANKS_CLI is"):
        NoThanksEnv()


def test_a_crash_gives_the_exit_code_and_the_last_words():
    with pytest.raises(BridgeError, match=r"exit code 1\)\nout of cheese"):
        NoThanksEnv(command=stand_in("raise SystemExit('out of cheese')"))


def test_silence_ends_in_a_timeout():
    with pytest.raises(BridgeError, match=r"no answer in 0\.2 s"):
        NoThanksEnv(command=stand_in("import time; time.sleep(60)"), timeout=0.2)


def test_text_is_no_reply():
    with pytest.raises(BridgeError, match="wrote b'Welc'"):
        NoThanksEnv(command=stand_in("print('Welcome')"))


def test_a_death_in_mid_game_fails_every_later_call(tmp_path):
    # A bot's parent is the environment's process.
    with against(tmp_path, "process.kill(process.ppid, 'SIGKILL'); process.exit()") as env:
        for _ in range(2):
            with pytest.raises(BridgeError, match="ended unexpectedly"):
                env.reset()


def test_a_bot_may_print(tmp_path):
    with against(tmp_path, "console.log('thinking'); return 'take'") as env:
        env.reset()
        assert env.step(0)[1:3] == (0.5, True)


def test_a_bot_that_throws_is_blamed(tmp_path):
    with against(tmp_path, "throw new Error('no idea')") as env, pytest.raises(AgentError, match="no idea"):
        env.reset()


def test_a_closed_environment_says_so():
    env = NoThanksEnv()
    env.close()
    with pytest.raises(BridgeError, match="closed"):
        env.reset()


def run_alone(code, *arguments):
    """In a process group of its own, which the code may signal."""
    subprocess.run(
        [sys.executable, "-c", code, *arguments],
        cwd=Path(__file__).parent.parent,
        start_new_session=True,
        check=True,
        timeout=120,
    )


CTRL_C = """
import os, signal, sys, time
from nothanks_rl import NoThanksEnv
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["PYTHON_GROUP"] = str(os.getpid())
idle, busy = NoThanksEnv(), NoThanksEnv(opponents=sys.argv[1], first_player=0)
first = busy.reset(seed=1)[0]
try:
    busy.step(0)
    time.sleep(60)
except KeyboardInterrupt:
    idle.reset()
    assert (busy.reset(seed=1)[0] == first).all()
else:
    sys.exit("there was no interrupt")
"""

IMPATIENT_BOT = """
let hasSignalled = false;
export default () => {
  if (!hasSignalled) {
    process.kill(-process.env.PYTHON_GROUP, 'SIGINT');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
  }
  hasSignalled = true;
  return 'pass';
};
"""


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_leaves_idle_and_busy_environments_working(tmp_path):
    (tmp_path / "bot.mjs").write_text(IMPATIENT_BOT)
    run_alone(CTRL_C, tmp_path / "bot.mjs")


FORK = """
import multiprocessing
from nothanks_rl import NoThanksEnv
env = NoThanksEnv(first_player=0)
env.reset(seed=1)
def take(_):
    return env.step(1)[0]
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert (pool.apply(take, [0]) == take(0)).all()
"""


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_both_sides_of_a_fork_go_on_from_the_same_state():
    run_alone(FORK)
