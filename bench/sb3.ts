// Steps a second of Stable-Baselines3's PPO through the bridge, on one torch thread, with a 64-64 ReLU network
// on the `habits` observation: its defaults, then settings chosen for speed.
import { printPythonRates } from './python-rates.js';

printPythonRates('sb3_speed.py', 'nothanks_rl.sb3');
