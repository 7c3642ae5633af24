// The netlist of this folder, layer by layer.
const netlist = dataOf("netlist");

function threshold(layer, input) {
  const { gain, listsZeros, rows } = netlist.matrices[layer.matrix];
  const listed = layer.thresholds.map(() => 0);
  rows.forEach((columns, row) => {
    for (const column of columns) {
      if (layer.transposed) listed[column] += input[row];
      else listed[row] += input[column];
    }
  });
  const active = input.reduce((sum, bit) => sum + bit, 0);
  return listed.map((n, j) => Number(gain * (listsZeros ? active - n : n) >= layer.thresholds[j]));
}

function union(parts) {
  const widest = parts.reduce((a, b) => (b.length > a.length ? b : a));
  return widest.map((_, i) => Number(parts.some((part) => part[i % part.length])));
}

// The last step changes nothing, and leaves the neurons of the fixed point in `vectors`.
function fixpoint(layer, vectors) {
  let state = vectors[layer.input];
  for (let step = 0; step <= layer.bound; step++) {
    vectors[layer.state] = state;
    evaluate(layer.body, vectors);
    state = vectors[layer.body.at(-1).output];
    if (state.every((bit, i) => bit === vectors[layer.state][i])) break;
  }
  return state;
}

function evaluate(layers, vectors) {
  for (const layer of layers) {
    if (layer.kind === "Threshold") vectors[layer.output] = threshold(layer, vectors[layer.input]);
    else if (layer.kind === "Union") vectors[layer.output] = union(layer.inputs.map((x) => vectors[x]));
    else vectors[layer.output] = fixpoint(layer, vectors);
  }
  return vectors;
}
