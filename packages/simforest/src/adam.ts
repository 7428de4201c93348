// Adam with decoupled weight decay (Kingma and Ba, 2015; Loshchilov and Hutter, 2019).

const [BETA1, BETA2, EPSILON] = [0.9, 0.999, 1e-8];

/** Returns a function that takes one step down whatever `gradient` holds at the time. */
export function adam(values: Float32Array, gradient: Float32Array, decay: number): (rate: number) => void {
  const [means, squares] = [new Float64Array(values.length), new Float64Array(values.length)];
  let steps = 0;
  return (rate) => {
    steps++;
    const size = (rate * Math.sqrt(1 - BETA2 ** steps)) / (1 - BETA1 ** steps);
    const kept = 1 - rate * decay;
    for (let i = 0; i < values.length; i++) {
      const slope = gradient[i];
      means[i] = BETA1 * means[i] + (1 - BETA1) * slope;
      squares[i] = BETA2 * squares[i] + (1 - BETA2) * slope * slope;
      values[i] = kept * values[i] - (size * means[i]) / (Math.sqrt(squares[i]) + EPSILON);
    }
  };
}
