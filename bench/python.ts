// Steps a second through the Python bridge: a batch of 1,024, beside one game at a time.
import { printPythonRates } from './python-rates.js';

printPythonRates('bridge_speed.py', 'nothanks_rl');
