# A strong sparring partner that shares no ancestor with the champion.
preset: strong
seed: 2
ppo: { thinning: 1 }
