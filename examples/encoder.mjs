// An encoder of your own: all of `habits`, and two features more. See docs/observations.md.
export default {
  name: 'runs',
  base: 'habits',
  features: { runs: [0, 1], nextRuns: [0, 1] },
  encode({ hands }, seat) {
    const runs = (hand) => hand.filter((card) => !hand.includes(card - 1)).length;
    return [hands[seat], hands[(seat + 1) % hands.length]].map((hand) => Math.min(runs(hand) / 12, 1));
  },
};
