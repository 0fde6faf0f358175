import java.io.BufferedReader;
import java.io.FileReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import weka.classifiers.bayes.NaiveBayes;
import weka.core.Instances;

/** Prints the seconds that trials of Weka's NaiveBayes -D take. Arguments: ARFF CORES PERCENT... */
public class NaiveBayesCurve {
  static int[][] trial(Instances data, int percent) throws Exception {
    Instances shuffled = new Instances(data);
    shuffled.randomize(new Random(percent));
    int size = data.numInstances() * percent / 100;
    NaiveBayes model = new NaiveBayes();
    model.setUseSupervisedDiscretization(true);
    model.buildClassifier(new Instances(shuffled, 0, size));
    int[][] confusion = new int[data.numClasses()][data.numClasses()];
    for (int row = size; row < data.numInstances(); row++) {
      int predicted = (int) model.classifyInstance(shuffled.instance(row));
      confusion[(int) shuffled.instance(row).classValue()][predicted]++;
    }
    return confusion;
  }

  public static void main(String[] arguments) throws Exception {
    Instances data = new Instances(new BufferedReader(new FileReader(arguments[0])));
    data.setClassIndex(data.numAttributes() - 1);
    trial(data, 10); // Warms up the compiler.
    List<Callable<int[][]>> trials = new ArrayList<>();
    for (int i = arguments.length - 1; i >= 2; i--) {
      int percent = Integer.parseInt(arguments[i]);
      trials.add(() -> trial(data, percent));
    }
    ExecutorService pool = Executors.newFixedThreadPool(Integer.parseInt(arguments[1]));
    long start = System.nanoTime();
    for (Future<int[][]> done : pool.invokeAll(trials)) done.get();
    System.out.println((System.nanoTime() - start) / 1e9);
    pool.shutdown();
  }
}
