import type { EmailWords } from '../../../understanding/language/dictation.js';
import { wordSet } from '../../../understanding/tokens.js';

export const email: EmailWords = {
  symbols: new Map(
    Object.entries({
      'at the rate of': '@',
      'at the rate': '@',
      'at sign': '@',
      'at symbol': '@',
      at: '@',
      'full stop': '.',
      dot: '.',
      period: '.',
      point: '.',
      'under score': '_',
      underscore: '_',
      underline: '_',
      dash: '-',
      hyphen: '-',
      minus: '-',
      'plus sign': '+',
      plus: '+',
      apostrophe: "'",
    }),
  ),
  leadIn:
    /\b(?:(?:(?:my|the|our) )?(?:(?:work|personal|new|best) )?(?:(?:e - |e )?mail|email|address|it|that) (?:address |id )?(?:is|would be|should be|will be)|(?:you can )?(?:reach|email|contact|write to|get) (?:me|us) (?:at|on)|(?:you can )?(?:send|email|mail) (?:it|that|them) to|(?:you can )?use|try)\b/g,
  asides:
    /\b(?:(?:(?:that|it) is )?(?:all )?(?:in )?(?:(?:lower|upper|small) (?:- )?(?:case|letters)|all (?:lowercase|uppercase|caps|together)|lowercase|(?:as )?1 word|(?:with )?no (?:spaces?|caps|capitals|dots))|the (?:number|digit|letter)s?)\b/g,
  subjects: wordSet('i we he she they you it that mine there'),
  descriptions: wordSet('name names surname firstname lastname initial initials same something whatever'),
  mailboxes: wordSet(`info information sales support admin office contact billing accounts orders service team mail
    reception bookings enquiries inquiries jobs press marketing manager hello help user test`),
  incomplete: 'An email address has a name, an at sign, and a domain such as example dot com.',
};
