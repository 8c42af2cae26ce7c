# A strong sparring partner that shares no ancestor with the champion.
preset: strong
seed: 1
ppo: { thinning: 1 }
