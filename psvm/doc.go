// Package psvm trains kernel machines for two classes, first among them the
// preference-enhanced SVM of Ma, Song, Liao and Wang (Sci China Inf Sci 60(12),
// 2017). Besides labelled rows it learns from pairs of rows of which one is
// preferred:
//
//	min ½‖w‖² + C Σ_i max(0, 1 - y_i f(x_i)) + C′ Σ_j max(0, 1 - w·ψ_j)
//
// where f(x) = w·φ(x) + b, and ψ_j is the pair's difference (see [PairForm]).
// Without pairs this is the usual SVM.
//
// [Fit] trains a [Model], [Tune] chooses its [Params] by cross-validation, and
// [Calibrate] turns decision values into probabilities. Nothing is scaled unless
// you use a [Scaler].
//
// The paper's comparisons are [FitRanking] and [FitPrivileged]. Package semi
// learns from unlabelled rows, and package table reads files.
//
// On one machine, equal inputs give equal bits, whatever the number of cores.
package psvm
