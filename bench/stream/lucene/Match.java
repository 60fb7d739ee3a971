import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.IntStream;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.en.EnglishPossessiveFilter;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.memory.MemoryIndex;
import org.apache.lucene.search.*;

/**
 * Matches stored phrase queries against documents in Lucene Monitor's way: one word of each query
 * selects the queries that may match, and those run against a MemoryIndex of the document.
 *
 * <p>Arguments: the queries, the texts, the number of threads. It prints the seconds of the
 * matching alone, and the pairs of a document and an entity that matched.
 */
public class Match {
  static final String FIELD = "text";
  static final int WARM_UP_DOCUMENTS = 20_000;

  record Name(int entity, Query query) {}

  /** Keeps letter case, which the queries decide on. It drops accents, possessives and dots. */
  static final Analyzer ANALYZER = new Analyzer() {
    @Override
    protected TokenStreamComponents createComponents(String field) {
      Tokenizer words = new StandardTokenizer();
      return new TokenStreamComponents(words, new Undotted(new ASCIIFoldingFilter(new EnglishPossessiveFilter(words))));
    }
  };

  static final class Undotted extends TokenFilter {
    final CharTermAttribute term = addAttribute(CharTermAttribute.class);

    Undotted(TokenStream input) {
      super(input);
    }

    @Override
    public boolean incrementToken() throws IOException {
      if (!input.incrementToken()) return false;
      char[] letters = term.buffer();
      int kept = 0;
      for (int i = 0; i < term.length(); i++) {
        if (letters[i] != '.') letters[kept++] = letters[i];
      }
      term.setLength(kept);
      return true;
    }
  }

  /** Notes the queries that a document's words select while it is indexed, so it is analysed once. */
  static final class Selector extends TokenFilter {
    final CharTermAttribute term = addAttribute(CharTermAttribute.class);
    final Set<List<Name>> selected = Collections.newSetFromMap(new IdentityHashMap<>());

    Selector(TokenStream input) {
      super(input);
    }

    @Override
    public boolean incrementToken() throws IOException {
      if (!input.incrementToken()) return false;
      List<Name> names = BY_WORD.get(term.buffer(), 0, term.length());
      if (names != null) selected.add(names);
      return true;
    }
  }

  static final CharArrayMap<List<Name>> BY_WORD = new CharArrayMap<>(1024, false);

  static List<String> words(String text) throws IOException {
    List<String> words = new ArrayList<>();
    try (TokenStream tokens = ANALYZER.tokenStream(FIELD, text)) {
      CharTermAttribute term = tokens.addAttribute(CharTermAttribute.class);
      tokens.reset();
      while (tokens.incrementToken()) words.add(term.toString());
      tokens.end();
    }
    return words;
  }

  /** A name of one word needs its capital and an acronym its capitals; a phrase needs neither. */
  static Set<String> cases(String word, boolean alone) {
    String lower = word.toLowerCase(Locale.ROOT), upper = word.toUpperCase(Locale.ROOT);
    Set<String> cases = new TreeSet<>(List.of(word, upper));
    if (!alone) cases.add(lower);
    if (!alone || word.length() >= 4) cases.add(upper.charAt(0) + lower.substring(1));
    return cases;
  }

  static void register(int entity, List<String> words) {
    boolean alone = words.size() == 1;
    MultiPhraseQuery.Builder phrase = new MultiPhraseQuery.Builder();
    for (String word : words) {
      phrase.add(cases(word, alone).stream().map(spelt -> new Term(FIELD, spelt)).toArray(Term[]::new));
    }
    // The longest word stands for the rarest.
    for (String spelt : cases(Collections.max(words, Comparator.comparing(String::length)), alone)) {
      if (!BY_WORD.containsKey(spelt)) BY_WORD.put(spelt, new ArrayList<>());
      // A name of one word has matched once it is selected, and needs no query.
      BY_WORD.get(spelt).add(new Name(entity, alone ? null : phrase.build()));
    }
  }

  static int match(MemoryIndex index, String document) throws IOException {
    index.reset();
    Selector selector = new Selector(ANALYZER.tokenStream(FIELD, document));
    index.addField(FIELD, selector);
    IndexSearcher searcher = index.createSearcher();
    Set<Integer> found = new HashSet<>();
    for (List<Name> names : selector.selected) {
      for (Name name : names) {
        if (!found.contains(name.entity) && (name.query == null || searcher.count(name.query) > 0)) found.add(name.entity);
      }
    }
    return found.size();
  }

  static long matchAll(List<String> documents, int threads) {
    return IntStream.range(0, threads).parallel().mapToLong(thread -> {
      MemoryIndex index = new MemoryIndex();
      long found = 0;
      try {
        for (int i = thread; i < documents.size(); i += threads) found += match(index, documents.get(i));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return found;
    }).sum();
  }

  public static void main(String[] args) throws IOException {
    for (String line : Files.readAllLines(Path.of(args[0]))) {
      String[] fields = line.split("\t", 2);
      List<String> words = words(fields[1]);
      if (!words.isEmpty()) register(Integer.parseInt(fields[0]), words);
    }
    List<String> documents = Arrays.asList(Files.readString(Path.of(args[1])).split("\0"));
    int threads = Integer.parseInt(args[2]);
    matchAll(documents.subList(0, Math.min(WARM_UP_DOCUMENTS, documents.size())), threads);
    System.gc();
    long start = System.nanoTime();
    long found = matchAll(documents, threads);
    System.out.printf(Locale.ROOT, "{\"Seconds\": %f, \"Found\": %d}%n", (System.nanoTime() - start) / 1e9, found);
  }
}
