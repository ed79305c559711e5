import java.io.FileReader;
import java.lang.management.ManagementFactory;
import weka.classifiers.bayes.NaiveBayes;
import weka.core.Instances;

/**
 * Times WEKA on FOLDER/train0.arff, test0.arff, train1.arff, … (arguments: FOLDER COUNT). Prints the
 * least CPU seconds of a pass after the first, then each model's probabilities on a line.
 */
public class WekaBench {
    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[1]);
        Instances[] train = new Instances[count], test = new Instances[count];
        double[][][] probabilities = new double[count][][];
        for (int m = 0; m < count; m++) {
            train[m] = read(arguments[0] + "/train" + m + ".arff");
            test[m] = read(arguments[0] + "/test" + m + ".arff");
            probabilities[m] = new double[test[m].numInstances()][];
        }
        long least = Long.MAX_VALUE;
        for (int pass = 0; pass < 3; pass++) {
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            for (int m = 0; m < count; m++) {
                NaiveBayes model = new NaiveBayes();
                model.buildClassifier(train[m]);
                for (int row = 0; row < test[m].numInstances(); row++)
                    probabilities[m][row] = model.distributionForInstance(test[m].instance(row));
            }
            long spent = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start;
            if (pass > 0) least = Math.min(least, spent);
        }
        System.out.println(least / 1e9);
        for (double[][] rows : probabilities) {
            StringBuilder line = new StringBuilder();
            for (double[] row : rows) for (double p : row) line.append(p).append(' ');
            System.out.println(line);
        }
    }

    static Instances read(String path) throws Exception {
        Instances data = new Instances(new FileReader(path));
        data.setClassIndex(data.numAttributes() - 1);
        return data;
    }
}
