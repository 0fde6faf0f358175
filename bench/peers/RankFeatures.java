import weka.attributeSelection.ASEvaluation;
import weka.attributeSelection.ChiSquaredAttributeEval;
import weka.attributeSelection.InfoGainAttributeEval;
import weka.attributeSelection.ReliefFAttributeEval;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Prints the seconds of Weka's information gain, chi-squared, and ReliefF on a few queries. */
public class RankFeatures {
  public static void main(String[] arguments) throws Exception {
    Instances data = DataSource.read(arguments[0]);
    data.setClassIndex(data.numAttributes() - 1);
    ReliefFAttributeEval relief = new ReliefFAttributeEval();
    relief.setSampleSize(Integer.parseInt(arguments[1]));
    for (ASEvaluation method :
        new ASEvaluation[] {new InfoGainAttributeEval(), new ChiSquaredAttributeEval(), relief}) {
      long start = System.nanoTime();
      method.buildEvaluator(data);
      System.out.println((System.nanoTime() - start) / 1e9);
    }
  }
}
